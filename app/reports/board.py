"""The two pages for a board. The technical report is their companion."""

from app.charts.icons import IconArray, IconGroup
from app.charts.monitoring import control_chart
from app.charts.palette import Tone
from app.reports.document import Document
from app.text.evaluation import board, findings
from app.text.evaluation.over_time import monitoring
from app.text.evaluation.terms import label
from core.evaluation.run import Run
from core.prediction.methods import DEFAULT_METHODS
from core.stats.confusion import Hundred

# For each part of a Hundred: its colour, whether it is round, and whether it is filled.
_ICONS: tuple[tuple[Tone, bool, bool], ...] = (
    ("accent", True, True),
    ("accent", True, False),
    ("second", False, True),
    ("muted", False, False),
)


def board_report(run: Run) -> Document:
    document = Document(*board.title(run), synthetic=run.synthetic)
    document.heading(board.RECOMMENDATION)
    document.notice(board.recommendation(run), warning=False)
    document.paragraph(board.introduction(run))

    document.heading(board.HUNDRED)
    document.pictures(*(_hundred(run, method) for method in DEFAULT_METHODS), height=300)
    document.table(board.hundred(run))
    if len(run.tables["region"]) > 1:
        document.heading(board.REGIONS)
        document.table(board.regions(run))

    document.heading(board.TREND, new_page=True)
    document.paragraph(" ".join([*monitoring.trend(run), *monitoring.new_clients(run)]) or board.NO_TREND)
    if run.pooled.expected:
        for chart in control_chart(run):
            document.pictures(chart, height=270)

    document.heading(board.FAIRNESS)
    people = [by for by in findings.PEOPLE if by in run.tables]
    said = [" ".join(findings.fairness(run, method)) for method in DEFAULT_METHODS]
    for text in said if any(said) and not run.pooled.too_small else [board.NO_GROUPS]:
        document.paragraph(text)
    if not run.pooled.too_small and (text := " ".join(monitoring.outliers(run, *people))):
        document.paragraph(text)
    document.heading(board.LIMITS)
    document.bullets(board.limits(run))
    return document


def _hundred(run: Run, method: str) -> IconArray:
    caption, key = board.icons(run, method)
    parts = zip(Hundred.of(run.pooled.confusion(method)), key, _ICONS, strict=True)
    return IconArray(
        caption, [IconGroup(size, text, *icon) for size, text, icon in parts], label(run, method)
    )
