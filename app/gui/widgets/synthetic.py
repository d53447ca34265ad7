"""Which widgets show synthetic data. Dialogs and copied tables go by this, so none can forget to say so."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Label
from app.text.synthetic import LABEL


def mark_synthetic(widget: QWidget, synthetic: bool) -> None:
    """It holds for all that is inside the widget or opens from it, but for what is marked otherwise."""
    widget.setProperty("synthetic", synthetic)


def is_synthetic(widget: QObject | None) -> bool:
    while widget is not None and widget.property("synthetic") is None:
        widget = widget.parent()
    return bool(widget and widget.property("synthetic"))


def synthetic_labels(synthetic: bool) -> list[Label]:
    """One, or none. A screen is photographed without the side bar's badge."""
    return [Label(LABEL, "strong", "warn")] if synthetic else []
