"""The evaluation report: findings first, then the data, the method, tables, plots and limits."""

from dataclasses import replace
from itertools import count

from app.charts.spec import Chart
from app.reports import evaluation_charts as plots
from app.reports.document import Document
from app.reports.learned import add_learned
from core.dates import local_time
from core.evaluation import comparison, details, paper
from core.evaluation.account import data_facts, learned_from, limits, method_facts
from core.evaluation.exhibit import AUC, DLR_NEG, DLR_POS, FN, FP, MEASURES, ResultTable
from core.evaluation.findings import findings, headline, introduction
from core.evaluation.groups import GROUPINGS, Grouping
from core.evaluation.practice import practice_decisions, practice_record, practice_summary
from core.evaluation.run import Run
from core.prediction.methods import DEFAULT_METHODS

_FOREST_ROWS = 38  # on one page


def evaluation_report(run: Run) -> Document:
    report = _Report(run)
    report.opening()
    report.regions()
    report.estimates()
    report.groups()
    report.other_methods()
    report.practice()
    report.paper()
    report.background()
    return report.document


class _Report:
    """Numbers the tables and figures as it adds them."""

    def __init__(self, run: Run) -> None:
        self.run = run
        subtitle = f"{run.source} · run {local_time(run.created)} · RehabLens {run.version}"
        title = f"Evaluation of {run.label(DEFAULT_METHODS[0])} and KNN"
        self.document = Document(title, subtitle, synthetic=run.synthetic)
        self._tables, self._figures = count(1), count(1)

    def opening(self) -> None:
        run, document = self.run, self.document
        document.heading("Findings")
        document.paragraph(introduction(run))
        document.notice(headline(run), warning=False)
        document.facts(findings(run))
        document.heading("The data")
        document.facts(data_facts(run))
        document.heading("The method")
        document.facts(method_facts(run))

    def regions(self) -> None:
        run = self.run
        self.document.heading("Results by region")
        self._rates_and_ratios("region", notes=True)
        for charts, height in plots.forests(run, "region", DEFAULT_METHODS, _FOREST_ROWS):
            self._figure(*charts, height=height)
        self._table(details.counts(run), total=True)
        self._table(comparison.paired(run, "region", *DEFAULT_METHODS), total=True)
        if run.samples:
            self._table(details.spread(run), total=True)

    def estimates(self) -> None:
        run = self.run
        self.document.heading("The estimates")
        self._figure(*filter(None, [plots.roc_chart(run), plots.calibration_chart(run)]))
        self._figure(plots.distribution_chart(run, DEFAULT_METHODS[1]), plots.benefit_chart(run))
        self.document.heading("The choice of K")
        self._figure(plots.k_chart(run, majority=True), plots.k_chart(run, majority=False))

    def groups(self) -> None:
        if groupings := [grouping for grouping in self.run.tables if grouping != "region"]:
            self.document.heading("Results by group")
            self.document.paragraph("The same held-out predictions, grouped in other ways.")
            for grouping in groupings:
                self._rates_and_ratios(grouping, notes=False)

    def other_methods(self) -> None:
        run = self.run
        if run.settings.others:
            self.document.heading("Other methods")
            self._table(comparison.all_methods(run))
            self._table(comparison.against_rivals(run))
            self.document.paragraph(learned_from(run))
        for method in run.settings.others:
            title = f"{run.label(method)}, by region"
            self._table(comparison.side_by_side(run, "region", [method], [*MEASURES, AUC], title), total=True)
        for learned in run.learned.values():
            add_learned(self.document, run.instrument, learned)

    def practice(self) -> None:
        practice = self.run.practice
        if practice and practice.known.size:
            self.document.heading("In practice")
            self.document.paragraph(practice_summary(practice))
            self._table(practice_record(practice, self.run.label(DEFAULT_METHODS[0])))
            self._table(practice_decisions(practice))

    def paper(self) -> None:
        if paper.comparable(self.run):
            self.document.heading("The published study")
            self._table(paper.beside_the_paper(self.run))
            self._table(paper.published())

    def background(self) -> None:
        self.document.heading("Limits")
        self.document.bullets(limits(self.run))
        self.document.heading("Appendix: the clients")
        self._table(details.items(self.run))

    def _rates_and_ratios(self, grouping: Grouping, *, notes: bool) -> None:
        run, by = self.run, f"by {GROUPINGS[grouping].lower()}"
        rates = comparison.side_by_side(
            run,
            grouping,
            DEFAULT_METHODS,
            [FP, FN],
            f"False positives and false negatives {by}",
            comparison.RATES_NOTE * notes,
        )
        ratios = comparison.side_by_side(
            run,
            grouping,
            DEFAULT_METHODS,
            [DLR_POS, DLR_NEG],
            f"Likelihood ratios {by}",
            comparison.RATIOS_NOTE * notes,
        )
        self._table(rates, total=True)
        self._table(comparison.with_verdicts(ratios, run, grouping, *DEFAULT_METHODS), total=True)

    def _table(self, exhibit: ResultTable, *, total: bool = False) -> None:
        self.document.table(exhibit.shown(), title=f"Table {next(self._tables)}. {exhibit.title}")

    def _figure(self, *charts: Chart, height: int = 250) -> None:
        numbered = (replace(chart, title=f"Figure {next(self._figures)}. {chart.title}") for chart in charts)
        self.document.charts(*numbered, height=height)
