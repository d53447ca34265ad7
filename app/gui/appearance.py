"""Light or dark: as the system has it, until the user chooses."""

from PySide6.QtCore import QSettings

from app.gui.widgets.basics import application
from app.gui.widgets.theme import DARK, LIGHT, apply_theme, colors, system_colors
from db.engine.folders import data_folder


def use_preferred_theme() -> None:
    chosen = _preferences().value("theme")
    apply_theme(
        application(), next((theme for theme in (LIGHT, DARK) if theme.name == chosen), system_colors())
    )


def switch_theme() -> None:
    _preferences().setValue("theme", (LIGHT if colors() is DARK else DARK).name)
    use_preferred_theme()


def _preferences() -> QSettings:
    """Not encrypted, so for nothing that concerns a client."""
    return QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)
