"""A client's score and estimate over time, beside what similar clients would lead one to expect."""

from collections.abc import Sequence
from datetime import date

from app.charts.spec import Axis, Band, Chart, Guide, Layer, Line, Marker, Points
from app.text.prediction.forecast import BAND, EXPECTED, NOW, REASSESSED_BAND, horizon, scale_name
from app.text.prediction.result import AFTER_A_GAIN
from app.text.table import Tone
from core.instruments.instrument import Instrument
from core.prediction.outlook import Forecast
from core.prediction.result import Similar
from db.records.assessments import Record
from db.records.timeline import Timeline

Votes = Sequence[tuple[Record, Similar]]


def forecast_chart(instrument: Instrument, forecast: Forecast, band_label: str = BAND) -> Chart:
    x = Axis("", -0.08, 1.12, ticks={0: NOW, 1: f"In {horizon(instrument)}"})
    layers = [*_band(forecast, 0, 1, band_label), Points([0], [forecast.score])]
    return Chart(scale_name(instrument), x, _score_axis(instrument), layers)


def _band(forecast: Forecast, start: float, end: float, label: str = BAND) -> list[Layer]:
    """It opens from the client's own score. Only its far end is measured."""
    x, now = [start, end], forecast.score
    return [
        Band(x, [now, forecast.low], [now, forecast.high], label, "second"),
        Line(x, [now, forecast.expected], EXPECTED, "second", "dash", 1.5),
        Points(
            [end],
            [forecast.expected],
            tone="second",
            marker="diamond",
            y_range=([forecast.low], [forecast.high]),
        ),
    ]


def _score_axis(instrument: Instrument) -> Axis:
    assert instrument.scale
    low, high = instrument.score_range(instrument.scale)
    best, worst = (high, low) if instrument.scale.better == "higher" else (low, high)
    ticks = {worst: f"worst {worst}", (low + high) // 2: str((low + high) // 2), best: f"best {best}"}
    return Axis("", low, max(high, low + 1), ticks={float(at): text for at, text in ticks.items()})


def score_chart(instrument: Instrument, timeline: Timeline, votes: Votes) -> Chart | None:
    """The client's own course, over the band that was forecast as their present episode began."""
    scored = [(r.date.toordinal(), r.score) for r in timeline.live_records if r.date and r.score is not None]
    if not (scored and instrument.scale):
        return None
    x, y = [day for day, _ in scored], [score for _, score in scored]
    began = max(
        (
            d.date.toordinal()
            for d in timeline.discharges
            if not d.ending and d.disposition != "hospital" and d.date.toordinal() < x[-1]
        ),
        default=0,
    )
    forecasts = [(r.date.toordinal(), vote.forecast) for r, vote in votes if r.date and vote.forecast]
    layers, days = list[Layer](), x
    if (follow_up := instrument.outcome.follow_up) and (
        found := [each for each in forecasts if each[0] > began]
    ):
        start, forecast = found[0]
        layers = _band(forecast, start, start + follow_up.target, REASSESSED_BAND)
        days = [*x, start + follow_up.target]
    return Chart(
        instrument.scale.label, _days(days), _score_axis(instrument), [*layers, Line(x, y), Points(x, y)]
    )


def estimate_chart(instrument: Instrument, votes: Votes) -> Chart | None:
    """No line joins the estimates: they fall as a client recovers, and a falling line reads as decline."""
    if not (dated := [(record, vote) for record, vote in votes if record.date]):
        return None

    def points(some: Votes, label: str, tone: Tone, marker: Marker) -> list[Layer]:
        x = [record.date.toordinal() for record, _ in some if record.date]
        y = [float(v.share) for _, v in some]
        ends = [vote.interval.low or 0 for _, vote in some], [vote.interval.high or 0 for _, vote in some]
        return [Points(x, y, label, tone, marker, y_range=ends)] if some else []

    def gained(record: Record) -> bool:
        first = dated[0][0].score
        return (
            first is not None and record.score is not None and bool(instrument.improved(first, record.score))
        )

    layers = [
        Guide(y=float(dated[-1][1].basis.threshold)),
        *points([each for each in dated if not gained(each[0])], "", "accent", "circle"),
        *points([each for each in dated if gained(each[0])], AFTER_A_GAIN, "good", "diamond"),
    ]
    days = [record.date.toordinal() for record, _ in dated if record.date]
    return Chart("Estimate", _days(days), Axis.shares(), layers)


def _days(days: Sequence[int]) -> Axis:
    first, last = min(days), max(days)
    margin = max(1, (last - first) // 7)
    return Axis(
        "", first - margin, last + margin, ticks={day: _day(day) for day in (first, last)}, write=_day
    )


def _day(ordinal: float) -> str:
    return str(date.fromordinal(round(ordinal)))
