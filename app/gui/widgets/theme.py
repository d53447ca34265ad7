"""The window in light and dark: its palette, icons and style sheet."""

from dataclasses import asdict
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

import resources
from app.charts.palette import DARK, LIGHT, Color, Colors, Tone
from app.charts.palette import font as make_font

__all__ = ["DARK", "LIGHT", "Colors", "Tone", "apply_theme", "colors", "font", "icon", "system_colors"]

font = cache(make_font)  # for the window's thread alone, and not to be altered


def colors() -> Colors:
    """The colours in force. Ask at painting time, since the theme can change."""
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def system_colors() -> Colors:
    return DARK if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT


def icon(name: str, tone: Tone = "muted") -> QIcon:
    drawing = (resources.FOLDER / "icons" / f"{name}.svg").read_text(encoding="utf-8")
    picture = QPixmap()
    picture.loadFromData(drawing.replace("currentColor", getattr(colors(), tone)).encode())
    return QIcon(picture)


def apply_theme(app: QApplication, theme: Colors) -> None:
    app.setStyle("Fusion")
    app.setFont(font())
    app.setPalette(_palette(theme))
    sheet = Template((resources.FOLDER / "style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(theme), icons=(resources.FOLDER / "icons").as_posix()))


def _palette(theme: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(theme.qt("card"), theme.qt("window"))
    uses: dict[Color, tuple[QPalette.ColorRole, ...]] = {
        "text": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        "card": (role.Base, role.ToolTipBase),
        "sunken": (role.AlternateBase,),
        "muted": (role.PlaceholderText,),
        "accent": (role.Highlight, role.Link, role.Accent),
        "on_accent": (role.HighlightedText,),
    }
    for name, roles in uses.items():
        for each in roles:
            palette.setColor(each, theme.qt(name))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, theme.qt("outline"))
    return palette
