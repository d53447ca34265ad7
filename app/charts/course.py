"""A client's score over time, beside what similar clients would lead one to expect."""

from app.charts.spec import Axis, Band, Chart, Layer, Line, Points
from app.text.prediction.forecast import BAND, EXPECTED, NOW, horizon, scale_name
from core.instruments.instrument import Instrument
from core.prediction.outlook import Forecast


def forecast_chart(instrument: Instrument, forecast: Forecast, band_label: str = BAND) -> Chart:
    x = Axis("", -0.08, 1.12, ticks={0: NOW, 1: f"In {horizon(instrument)}"})
    layers = [*band(forecast, 0, 1, band_label), Points([0], [forecast.score])]
    return Chart(scale_name(instrument), x, score_axis(instrument), layers)


def band(forecast: Forecast, start: float, end: float, label: str = BAND) -> list[Layer]:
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


def score_axis(instrument: Instrument) -> Axis:
    assert instrument.scale
    low, high = instrument.score_range(instrument.scale)
    best, worst = (high, low) if instrument.scale.better == "higher" else (low, high)
    ticks = {worst: f"worst {worst}", (low + high) // 2: str((low + high) // 2), best: f"best {best}"}
    return Axis("", low, max(high, low + 1), ticks={float(at): text for at, text in ticks.items()})
