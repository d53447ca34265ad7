"""The colours and type that the window, charts and reports share."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from PySide6.QtGui import QColor, QFont, QGuiApplication

from app.text.table import Tone as Tone

FONT_PIXELS = 13
Surface = Literal["window", "card", "sunken", "border", "outline", "on_accent", "accent_soft", "bad_soft"]
Color = Tone | Surface  # the names in Colors that are painted with; the style sheet has the rest


@dataclass(frozen=True, eq=False)
class Colors:
    name: str
    window: str
    card: str
    sunken: str
    border: str
    outline: str  # of inputs
    text: str
    muted: str
    accent: str
    on_accent: str
    accent_soft: str
    good: str
    good_soft: str
    bad: str
    bad_soft: str
    warn: str
    warn_soft: str
    # Further series of a chart, after `accent`.
    second: str
    third: str
    fourth: str

    @cache  # noqa: B019 (the themes last for ever anyway)
    def qt(self, name: Color, alpha: float = 1) -> QColor:
        color = QColor(getattr(self, name))
        color.setAlphaF(alpha)
        return color


LIGHT = Colors(
    name="light",
    window="#f2f4f7",
    card="#ffffff",
    sunken="#eef1f4",
    border="#dde2e8",
    outline="#b4bdc8",
    text="#1a232e",
    muted="#596573",
    accent="#0b6a82",
    on_accent="#ffffff",
    accent_soft="#e0f0f4",
    good="#1b7243",
    good_soft="#e4f4ea",
    bad="#b0332c",
    bad_soft="#fceae8",
    warn="#835500",
    warn_soft="#fdf2d8",
    second="#c25e12",
    third="#7052b5",
    fourth="#b23a78",
)
DARK = Colors(
    name="dark",
    window="#13171c",
    card="#1c222a",
    sunken="#262e38",
    border="#303944",
    outline="#505c6b",
    text="#e5e9ef",
    muted="#9ca8b6",
    accent="#55bcd3",
    on_accent="#0a1d23",
    accent_soft="#1a3741",
    good="#6fce96",
    good_soft="#193427",
    bad="#f59389",
    bad_soft="#3e2323",
    warn="#ebc06b",
    warn_soft="#392f19",
    second="#f0a05e",
    third="#b19cf0",
    fourth="#ec8dbb",
)


def font(pixels: int = FONT_PIXELS, *, bold: bool = False) -> QFont:
    result = QGuiApplication.font()
    result.setPixelSize(pixels)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result
