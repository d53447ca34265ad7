"""A client's score and estimate over time."""

from collections.abc import Sequence
from datetime import date

from app.charts.spec import Axis, Chart, Guide, Layer, Line, Points
from core.instruments.instrument import Scale
from core.prediction.result import Similar
from db.records.assessments import Record


def score_chart(scale: Scale, records: Sequence[Record]) -> Chart | None:
    scored = [(record.date, record.score) for record in records if record.date and record.score is not None]
    if not scored:
        return None
    x, y = [day.toordinal() for day, _ in scored], [score for _, score in scored]
    top = max(1, scale.maximum)
    return Chart(
        scale.label,
        _days(records),
        Axis("", 0, top, ticks={n: str(n) for n in (0, top // 2, top)}),
        [Line(x, y), Points(x, y)],
    )


def estimate_chart(votes: Sequence[tuple[Record, Similar]], records: Sequence[Record]) -> Chart | None:
    dated = [(record.date.toordinal(), vote) for record, vote in votes if record.date]
    if not dated:
        return None
    x, y = [day for day, _ in dated], [float(vote.share) for _, vote in dated]
    ends = [vote.interval.low or 0 for _, vote in dated], [vote.interval.high or 0 for _, vote in dated]
    threshold = Guide(y=float(dated[-1][1].basis.threshold))
    layers: list[Layer] = [threshold, Line(x, y), Points(x, y, y_range=ends)]
    return Chart("Estimate", _days(records), Axis("", 0, 1, percent=True), layers)


def _days(records: Sequence[Record]) -> Axis:
    days = [record.date.toordinal() for record in records if record.date]
    first, last = min(days), max(days)
    margin = max(1, (last - first) // 7)
    return Axis(
        "", first - margin, last + margin, ticks={day: _day(day) for day in (first, last)}, write=_day
    )


def _day(ordinal: float) -> str:
    return str(date.fromordinal(round(ordinal)))
