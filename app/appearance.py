"""Light or dark: as the system has it, until the user chooses."""

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from app.ui.theme import DARK, LIGHT, apply_theme, colors, system_colors
from db.folders import data_folder


def use_preferred_theme() -> None:
    chosen = _preferences().value("theme")
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    apply_theme(app, next((theme for theme in (LIGHT, DARK) if theme.name == chosen), system_colors()))


def switch_theme() -> None:
    _preferences().setValue("theme", (LIGHT if colors() is DARK else DARK).name)
    use_preferred_theme()


def _preferences() -> QSettings:
    """Not encrypted, so for nothing that concerns a client."""
    return QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)
