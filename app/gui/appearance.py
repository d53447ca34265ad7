"""Light or dark, and the size of text: as the system has them, until the user chooses."""

import os

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Label, application, form
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.inputs import Choice
from app.gui.widgets.theme import DARK, LIGHT, apply_theme, colors, system_colors
from app.text.window import APPLIES_NEXT_TIME
from db.engine.folders import data_folder

_LEAST_HEIGHT = 440  # pixels that the side bar needs, under a title bar
_TEXT_SIZES = {
    90: "Smaller (90%)",
    100: "Usual",
    115: "Large (115%)",
    130: "Larger (130%)",
    150: "Largest (150%)",
}


def use_preferred_theme() -> None:
    chosen = _preferences().value("theme")
    apply_theme(
        application(), next((theme for theme in (LIGHT, DARK) if theme.name == chosen), system_colors())
    )


def switch_theme() -> None:
    _preferences().setValue("theme", (LIGHT if colors() is DARK else DARK).name)
    use_preferred_theme()


def use_preferred_text_size() -> None:
    """Call this before the application starts. Scaling the whole window keeps every row and chart in step."""
    if (size := _text_size()) != 100:
        os.environ["QT_SCALE_FACTOR"] = str(size / 100)


def choose_text_size(parent: QWidget) -> None:
    # A size that pushed this very button off the screen could never be undone.
    height = parent.screen().availableSize().height() * float(os.environ.get("QT_SCALE_FACTOR", "1"))
    largest = max(100, _text_size(), 100 * height / _LEAST_HEIGHT)
    size = Choice("Text size", {each: label for each, label in _TEXT_SIZES.items() if each <= largest})
    size.set_value(_text_size())
    when = Label(APPLIES_NEXT_TIME, wrap=True)
    dialog = Dialog(parent, "Text size", form(size), when, action="Save")
    dialog.accepted.connect(lambda: _preferences().setValue("text_size", size.value()))
    dialog.open()


def _text_size() -> int:
    chosen = str(_preferences().value("text_size"))
    return next((size for size in _TEXT_SIZES if str(size) == chosen), 100)


def _preferences() -> QSettings:
    """Not encrypted, so for nothing that concerns a client."""
    return QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)
