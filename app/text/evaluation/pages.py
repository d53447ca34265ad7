"""Every page of an evaluation, under the question that it answers.

A page listed here reaches the screen, the technical report, Excel, JSON and `--table`. Its plots are listed
in `app/charts/evaluation.py`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial

from app.text.evaluation import capacity, census, comparison, findings, methodology
from app.text.evaluation.over_time import monitoring, practice
from app.text.evaluation.technical import details, forecast, paper, review
from app.text.evaluation.terms import GROUPINGS
from app.text.prediction.learned import as_table
from app.text.table import Heading, ResultTable
from core.errors import UserError
from core.evaluation.groups import Grouping
from core.evaluation.practice import Practice
from core.evaluation.run import Run
from core.prediction.methods import DEFAULT_METHODS, METHODS
from core.prediction.methods.paper import KNN

Maker = Callable[[Run], ResultTable | None]  # None for a run that lacks the table
Tables = Mapping[str, Maker]  # by their `--table` names


class Question(Enum):
    HOW_GOOD = "How good is it?"
    FOR_WHOM = "For whom?"
    STILL_TRUE = "Is it still true?"
    IN_USE = "What is in use?"
    REVIEW = "For a reviewer"


@dataclass(frozen=True, eq=False)
class Page:
    question: Question
    title: str
    tables: Tables = field(default_factory=dict)
    behind: Tables = field(default_factory=dict)  # for files only, such as the numbers behind its plots
    says: Callable[[Run], Iterable[str]] = lambda run: ()
    applies: Callable[[Run], object] = lambda run: True

    def shown(self, run: Run) -> list[ResultTable]:
        return [table for make in self.tables.values() if (table := make(run))]


def _summary(run: Run) -> ResultTable:
    facts = [
        ("Finding", findings.headline(run)),
        *findings.findings(run),
        *methodology.data_facts(run),
        *methodology.method_facts(run),
        ("Run", methodology.made(run)),
        *(("Limit", text) for text in methodology.limits(run)),
    ]
    if paper.comparable(run):
        facts.append(("zhu-2007", paper.published().note))
    return ResultTable("Summary", [Heading("Topic", "topic"), Heading("Text", "text")], facts)


def _learned(run: Run, method: str) -> ResultTable | None:
    return as_table(run.instrument, run.learned[method]) if method in run.learned else None


def _by_group(run: Run, grouping: Grouping) -> ResultTable | None:
    return comparison.results(run, grouping) if grouping in run.tables else None


_BY_GROUP: dict[str, Maker] = {grouping: partial(_by_group, grouping=grouping) for grouping in GROUPINGS}
_PAIRED = {
    "paired" if method == KNN.name else f"paired-{method}": partial(
        comparison.paired_with_rival, method=method
    )
    for method in (KNN.name, *(method for method in METHODS if method not in DEFAULT_METHODS))
}

REGIONS = Page(Question.HOW_GOOD, "By region", behind={"region": _BY_GROUP.pop("region")})
FINDINGS = Page(
    Question.HOW_GOOD,
    "Findings",
    behind={"summary": _summary, "training": details.training, "items": details.items},
)
CAPACITY = Page(
    Question.HOW_GOOD,
    "Capacity",
    {"per-hundred": capacity.as_called, "capacity": capacity.by_capacity},
    says=lambda run: [methodology.threshold_said(run)],
)
ESTIMATES = Page(
    Question.HOW_GOOD,
    "Estimates",
    behind={
        "calibration": details.calibration_table,
        "net-benefit": details.benefit_table,
        "estimates": details.estimates,
    },
)
FORECAST = Page(
    Question.HOW_GOOD,
    "Forecast",
    {"forecast": forecast.forecast_table},
    says=forecast.forecast_said,
    applies=lambda run: run.pooled.forecasts,
)
PAIRED = Page(Question.REVIEW, "Paired tests", behind=_PAIRED)
SCORES = Page(
    Question.REVIEW,
    "Scores",
    {
        "scores": review.scores,
        "auc-tests": review.auc_tests,
        "variation": review.variation,
        "intervals": review.intervals,
    },
)
SAMPLES = Page(
    Question.REVIEW,
    "Samples",
    {"spread": details.spread},
    {"samples": details.samples},
    applies=lambda run: run.samples,
)
PAPER = Page(
    Question.REVIEW,
    "The paper",
    {"beside-the-paper": paper.beside_the_paper, "zhu-2007": lambda run: paper.published()},
    applies=paper.comparable,
)
WHO_COUNTS = Page(
    Question.FOR_WHOM,
    "Who counts",
    {
        "outcomes": census.account,
        "base-rate": census.base_rate_bounds,
        "nothing-to-regain": census.with_and_without,
    },
    says=lambda run: [*census.unknown_said(run), *census.room_said(run)],
)
GROUPS = Page(Question.FOR_WHOM, "By group", behind=_BY_GROUP, applies=lambda run: len(run.tables) > 1)
FOREST = Page(Question.FOR_WHOM, "Forest plot")
EXPECTED = Page(
    Question.FOR_WHOM,
    "Against expected",
    {f"expected-{by}": partial(monitoring.against_expected, grouping=by) for by in GROUPINGS if by != "year"},
    {"observed-expected": monitoring.observed_expected},
    says=monitoring.outliers,
    applies=lambda run: run.pooled.expected,
)
YEARS = Page(
    Question.STILL_TRUE,
    "Over the years",
    {"expected-year": partial(monitoring.against_expected, grouping="year")},
    says=monitoring.trend,
    applies=lambda run: run.pooled.expected and "year" in run.tables,
)
CASE_MIX = Page(
    Question.STILL_TRUE,
    "Case mix",
    {
        "mix-year": partial(monitoring.case_mix, grouping="year"),
        "mix-assessor": partial(monitoring.case_mix, grouping="assessor"),
    },
    says=monitoring.mix_said,
    applies=lambda run: run.intake,
)
PRACTICE = Page(
    Question.STILL_TRUE,
    "In practice",
    {
        "practice": lambda run: practice.practice_record(run, run.practice or Practice()),
        "decisions": lambda run: practice.practice_decisions(run, run.practice or Practice()),
    },
    says=lambda run: [practice.practice_summary(run.practice)] if run.practice else [],
    applies=lambda run: run.practice and run.practice.known.size,
)
REFERENCES = Page(Question.IN_USE, "References", applies=lambda run: False)  # of the clinic, not of a run
CHOICE_OF_K = Page(
    Question.IN_USE,
    "Choice of K",
    behind={"k-curve": details.k_table},
    says=findings.choice_of_k,
    applies=lambda run: run.k_curves,
)
LEARNED = Page(
    Question.IN_USE,
    "What was learned",
    behind={f"learned-{method}": partial(_learned, method=method) for method in METHODS},
    says=lambda run: [methodology.learned_from(run)],
    applies=lambda run: run.learned,
)

PAGES = (
    REGIONS,
    FINDINGS,
    CAPACITY,
    ESTIMATES,
    FORECAST,
    GROUPS,
    FOREST,
    WHO_COUNTS,
    EXPECTED,
    YEARS,
    CASE_MIX,
    PRACTICE,
    REFERENCES,
    CHOICE_OF_K,
    LEARNED,
    PAIRED,
    SCORES,
    SAMPLES,
    PAPER,
)


def tables(run: Run) -> dict[str, ResultTable]:
    """All that this run has, the summary first."""
    makers: dict[str, Maker] = {"summary": _summary}
    for page in PAGES:
        if page.applies(run):
            makers |= {**page.tables, **page.behind}
    return {name: table for name, make in makers.items() if (table := make(run))}


def with_contents(found: dict[str, ResultTable]) -> dict[str, ResultTable]:
    """For a workbook, whose sheets hold only cells: the summary also says what each of them is."""
    summary = found["summary"]
    notes = [(f"Sheet “{name}”", f"{table.title}. {table.footnote}".strip()) for name, table in found.items()]
    return found | {"summary": replace(summary, rows=[*summary.rows, *notes[1:]])}


def table_named(run: Run, name: str) -> ResultTable:
    found = tables(run)
    if name not in found:
        raise UserError(f"This evaluation has no table “{name}”. It has: {', '.join(found)}.")
    return found[name]
