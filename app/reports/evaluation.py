"""The technical report: findings, data and method first, then each page of the run, and the limits."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count

from app.charts.evaluation import forests, plots
from app.charts.learned import effect_charts, profile_chart
from app.charts.spec import Chart
from app.reports.document import Document
from app.text.evaluation import captions, comparison, findings, methodology, pages
from app.text.evaluation.pages import Page
from app.text.evaluation.technical import details
from app.text.prediction import learned as words
from app.text.prediction.methods import in_full
from app.text.table import ResultTable
from core.evaluation.groups import Grouping
from core.evaluation.run import Run
from core.instruments.instrument import Instrument
from core.prediction.methods import DEFAULT_METHODS
from core.prediction.methods.learned import FoundRule, Gallery, Learned, Regression
from core.prediction.points.search import Nearness

_FOREST_ROWS = 34  # on one page
_ACROSS = 4  # charts of effects


def evaluation_report(run: Run) -> Document:
    return _Report(run).whole()


class _Report:
    """Numbers the tables and figures as it adds them."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._document = Document(*captions.report_title(run), synthetic=run.synthetic)
        self._tables, self._figures = count(1), count(1)

    def whole(self) -> Document:
        run, document = self._run, self._document
        own: dict[Page, Callable[[], None]] = {
            pages.FINDINGS: self._findings,
            pages.REGIONS: self._regions,
            pages.PAIRED: self._paired,
            pages.GROUPS: self._groups,
            pages.FOREST: self._forest,
            pages.LEARNED: self._learned,
        }
        for page in dict.fromkeys((pages.FINDINGS, *pages.PAGES)):
            if page.applies(run):
                document.heading(page.title)
                for text in page.says(run):
                    document.paragraph(text)
                own.get(page, lambda: None)()
                self._contents(page)
        document.heading(captions.LIMITS)
        document.bullets(methodology.limits(run))
        document.heading(captions.APPENDIX)
        self._table(details.items(run))
        return document

    def _contents(self, page: Page) -> None:
        charts = plots(self._run, page)
        # A square plot is only as wide as it is tall, so the first two get a taller line to themselves.
        lead = 2 if charts and charts[0].square else 0
        if lead:
            self._figure(*charts[:lead], height=310)
        across = 3 if len(charts) - lead == 3 or len(charts) - lead > 4 else min(2, len(charts))
        for start in range(lead, len(charts), across or 1):
            self._figure(*charts[start : start + across], height=215 if across == 3 else 250, across=across)
        for table in page.shown(self._run):
            self._table(table)

    def _findings(self) -> None:
        run, document = self._run, self._document
        document.paragraph(f"{findings.introduction(run)} {in_full(run.instrument)}")
        document.notice(findings.headline(run), warning=False)
        document.facts(findings.findings(run))
        document.heading(captions.DATA)
        document.facts(methodology.data_facts(run))
        document.heading(captions.METHOD)
        document.facts(methodology.method_facts(run))

    def _regions(self) -> None:
        run = self._run
        self._rates_and_ratios("region")
        self._table(details.counts(run))
        if run.settings.others:
            self._document.heading(captions.OTHER_METHODS)
            self._table(comparison.all_methods(run))
        for method in run.settings.others:
            self._table(comparison.one_method(run, method))

    def _paired(self) -> None:
        self._table(comparison.paired(self._run, "region", *DEFAULT_METHODS))
        if self._run.settings.others:
            self._table(comparison.against_rivals(self._run))

    def _groups(self) -> None:
        for grouping in self._run.tables:
            if grouping not in ("region", "assessor"):  # assessors are many, and have their funnel
                self._rates_and_ratios(grouping)

    def _forest(self) -> None:
        for charts, height in forests(self._run, "region", DEFAULT_METHODS, _FOREST_ROWS):
            self._figure(*charts, height=height)

    def _learned(self) -> None:
        for learned in self._run.learned.values():
            add_learned(self._document, self._run.instrument, learned)

    def _rates_and_ratios(self, grouping: Grouping) -> None:
        self._table(comparison.rates(self._run, grouping, DEFAULT_METHODS))
        self._table(comparison.ratios(self._run, grouping, DEFAULT_METHODS))

    def _table(self, table: ResultTable) -> None:
        self._document.table(table, title=captions.TABLE.format(next(self._tables), table.title))

    def _figure(self, *charts: Chart, height: int, across: int = 0) -> None:
        numbered = (replace(c, title=captions.FIGURE.format(next(self._figures), c.title)) for c in charts)
        self._document.pictures(*numbered, height=height, across=across)


def add_learned(document: Document, instrument: Instrument, learned: Learned) -> None:
    """What one method learned, under a heading of its own."""
    title, text = words.introduction(instrument, learned)
    document.heading(title)
    document.paragraph(text)
    match learned:
        case Nearness() | Regression():
            charts = effect_charts(instrument, learned.points, intervals=isinstance(learned, Regression))
            for start in range(0, len(charts), _ACROSS):
                document.pictures(*charts[start : start + _ACROSS], height=100, across=_ACROSS)
            if table := words.combinations(instrument, learned.points):
                document.table(table, title=table.title)
        case Gallery():
            document.paragraph(" · ".join(words.usual_lines(instrument, learned)), lead=words.USUAL)
            chart, height = profile_chart(instrument, learned)
            document.pictures(chart, height=height)
        case FoundRule():
            for rule, name in words.rule_titles(instrument, learned).items():
                for number, (needs, answers) in enumerate(words.clauses(instrument, rule)):
                    document.paragraph(needs, lead="" if number else f"{name}.")
                    document.bullets(answers)
            document.table(words.accuracy(instrument, learned))
