"""Inputs. Each has an accessible name, ignores the wheel, and refuses a bad entry visibly."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from app.gui.widgets.basics import Label, caption, column, restyle, row
from core.errors import UserError

T = TypeVar("T")


class TextInput(QLineEdit):
    def __init__(self, name: str, text: str = "", *, hint: str = "", secret: bool = False) -> None:
        super().__init__(text)
        self.setAccessibleName(name)
        self.setPlaceholderText(hint)
        if secret:
            self.setEchoMode(QLineEdit.EchoMode.Password)


class Check(QCheckBox):
    def __init__(self, name: str, checked: bool = False) -> None:
        super().__init__(caption(name))
        self.setAccessibleName(name)
        self.setChecked(checked)


class Choice(QComboBox, Generic[T]):
    """One of several values, each shown by its label."""

    def __init__(self, name: str, options: Mapping[T, str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.set_options(options)

    def set_options(self, options: Mapping[T, str]) -> None:
        # Kept in Python, because Qt would hand some values back as another type.
        self._values = list(options)
        self.clear()
        self.addItems(list(options.values()))

    def value(self) -> T:
        return self._values[self.currentIndex()]

    def set_value(self, value: T) -> None:
        self.setCurrentIndex(self._values.index(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Field(QWidget, Generic[T]):
    """Text that one of core's parsers reads, with its unit beside it and any refusal beneath."""

    changed = Signal()

    def __init__(
        self,
        name: str,
        parse: Callable[[str], T],
        text: str = "",
        *,
        unit: str = "",
        hint: str = "",
        width: int = 0,
    ) -> None:
        super().__init__()
        self._parse = parse
        self.setAccessibleName(name)
        self.edit = TextInput(f"{name} ({unit})" if unit else name, text, hint=hint)
        self.error = Label("", "small", "bad", wrap=True)
        self.error.hide()
        self.unit = Label(unit, tone="muted")
        line = row(self.edit, self.unit, spacing=5)
        if not unit:
            self.unit.hide()
        if width:
            self.edit.setFixedWidth(width)
            line.addStretch()
        self.setLayout(column(line, self.error, spacing=2))
        self.setFocusProxy(self.edit)
        self.edit.textChanged.connect(self._check)

    def text(self) -> str:
        return self.edit.text()

    def set_text(self, text: str) -> None:
        self.edit.setText(text)

    def value(self) -> T:
        """The entry. If it is refused, raises UserError with the field's name."""
        try:
            return self._parse(self.text())
        except UserError as error:
            raise UserError(f"{self.accessibleName()}: {error}") from None

    def optional(self) -> T | None:
        return self.value() if self.text().strip() else None

    def refuse(self, message: str) -> None:
        """Show why the entry cannot be used; or, with "", stop showing it."""
        self.error.setText(message)
        self.error.setHidden(not message)
        self.edit.setAccessibleDescription(message)
        restyle(self.edit, "invalid", bool(message))

    def _check(self) -> None:
        try:
            if self.text().strip():
                self._parse(self.text())
            self.refuse("")
        except UserError as error:
            self.refuse(str(error))
        self.changed.emit()
