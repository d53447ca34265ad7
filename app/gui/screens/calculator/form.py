"""A form over a scenario's inputs. It reads nothing itself: core does, and says what to refuse."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from app.gui.widgets.basics import Button, Label, Piece, column, panel, row, tooltip
from app.gui.widgets.inputs import Check, Choice, Field
from app.text.calculator.figures import chance
from core.bayes.entries import Entry, RefusedError, Text, is_count, parse_share
from core.bayes.inputs import Inputs
from core.errors import UserError

T = TypeVar("T")
In = TypeVar("In", bound=Inputs)
NUMBER_WIDTH = 64
REMOVER_WIDTH = 22


class _TextField(Field[str]):
    """It keeps its entry up to date."""

    def __init__(self, entry: Text, name: str, unit: str, hint: str, width: int) -> None:
        super().__init__(name, str, entry.value, unit=unit, hint=hint, width=width)
        self.entry = entry
        self.edit.setMaxLength(60)
        self.edit.setCursorPosition(0)
        self.changed.connect(self._keep)

    def _keep(self) -> None:
        self.entry.value = self.text()


class _ShareField(_TextField):
    """In place of its sign, it shows what counts such as "14 of 34" come to."""

    def __init__(self, entry: Text, name: str, hint: str, width: int) -> None:
        super().__init__(entry, name, "%", hint, width)
        self.edit.setToolTip(tooltip("A percentage, or counts such as 14 of 34"))
        self._keep()

    def _keep(self) -> None:
        super()._keep()
        self.unit.setText("%")
        with suppress(UserError):
            if is_count(self.text()):
                self.unit.setText(f"= {chance(parse_share(self.text()))}")


class TopicForm(QWidget, Generic[In]):
    """Subclasses `build` it from `inputs`, which happens again whenever its rows or its kind change."""

    changed = Signal()
    inputs: In

    def __init__(self) -> None:
        super().__init__()
        # Each input, by the identity of the entry or the list that it changes.
        self._widgets: dict[int, QWidget] = {}
        self._content: QWidget | None = None
        self._column = column()
        self.setLayout(self._column)

    def build(self) -> list[Piece]:
        raise NotImplementedError

    def load(self, inputs: In, focus: object = None) -> None:
        """It changes `inputs` in place from now on. `focus` is one of its entries or lists."""
        self.inputs, self._widgets = inputs, {}
        old, self._content = self._content, panel(column(*self.build()))
        self._column.addWidget(self._content)
        self._content.show()
        self._order_tabs(self._content)
        if focus or self.isAncestorOf(self.window().focusWidget() or self.window()):
            self._widgets.get(id(focus), next(iter(self._widgets.values()))).setFocus()
        if old:
            old.hide()
            old.deleteLater()
        self.changed.emit()

    def type_in(self, typed: Iterable[tuple[Text, str]]) -> None:
        """As if the user had, all at once."""
        with QSignalBlocker(self):
            for entry, text in typed:
                field = self._widgets[id(entry)]
                assert isinstance(field, Field)
                field.set_text(text)
        self.changed.emit()

    def refuse(self, error: RefusedError | None) -> str:
        """Show each reason beside its field, and return a line about the first. A blank is only asked for."""
        lines = []
        for field in self._widgets.values():
            if isinstance(field, _TextField):
                reason = error.reason(field.entry) if error else ""
                field.refuse(reason if field.text().strip() else "")
                if reason:
                    lines.append(f"{field.accessibleName()}: {reason}")
        return lines[0] if lines else ""

    def number(self, entry: Text, name: str, *, hint: str = "", width: int = NUMBER_WIDTH) -> Field[str]:
        return self._follow(_TextField(entry, name, "", hint, width))

    def share(self, entry: Text, name: str, *, hint: str = "", width: int = 108) -> Field[str]:
        return self._follow(_ShareField(entry, name, hint, width))

    def name(self, entry: Text, name: str, hint: str) -> Field[str]:
        field = self.number(entry, name, hint=hint, width=0)
        field.edit.setMinimumWidth(60)
        return field

    def choice(
        self, entry: Entry[T], name: str, options: Mapping[T, str], *, rebuilds: bool = False
    ) -> QWidget:
        choice = self._widgets[id(entry)] = Choice(name, options)
        choice.set_value(entry.value)
        choice.currentIndexChanged.connect(partial(self._chosen, entry, rebuilds))
        return choice

    def check(self, entry: Entry[bool], name: str, *, rebuilds: bool = False) -> QWidget:
        check = self._widgets[id(entry)] = Check(name, entry.value)
        check.toggled.connect(partial(self._chosen, entry, rebuilds))
        return check

    def adder(self, rows: Sequence[object], text: str, most: int, add: Callable[[], Text]) -> Button:
        """`add` adds to the rows, and says which entry to type in."""
        button = self._widgets[id(rows)] = Button(text, partial(self._change_rows, rows, add), "link")
        button.setEnabled(len(rows) < most)
        button.setToolTip(f"Up to {most}")
        return button

    def remover(
        self, rows: Sequence[object], name: str, least: int, remove: Callable[[], object]
    ) -> Button | None:
        if len(rows) <= least:
            return None
        button = Button("✕", partial(self._change_rows, rows, remove), "link")
        button.setFixedWidth(REMOVER_WIDTH)
        button.setAccessibleName(f"Remove {name}")
        button.setToolTip(f"Remove {name}")
        return button

    def _change_rows(
        self, rows: Sequence[object], change: Callable[[], object], _checked: bool = False
    ) -> None:
        added = change()
        self.load(self.inputs, added if isinstance(added, Entry) else rows)

    def _follow(self, field: _TextField) -> _TextField:
        field.changed.connect(self.changed)
        self._widgets[id(field.entry)] = field
        return field

    def _chosen(self, entry: Entry[Any], rebuilds: bool, state: object) -> None:
        source = self._widgets[id(entry)]
        entry.value = source.value() if isinstance(source, Choice) else state
        if rebuilds:
            self.load(self.inputs, entry)
        else:
            self.changed.emit()

    def _order_tabs(self, content: QWidget) -> None:
        """New widgets would come after the whole page. Put them in the form's place, in reading order."""
        previous: QWidget = self
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # only such a widget can be a place in the order
        for widget in _in_order(content.layout()):
            QWidget.setTabOrder(previous, widget)
            previous = widget
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)


def _in_order(layout: QLayout | None) -> list[QWidget]:
    found = []
    for item in map(layout.itemAt, range(layout.count())) if layout else ():
        if item and (widget := item.widget()):
            widget = widget.focusProxy() or widget
            found += [widget] * bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
        elif item:
            found += _in_order(item.layout())
    return found


def grid(*lines: Sequence[QWidget | str | None], heads: tuple[str, ...] = ()) -> QGridLayout:
    """Rows of inputs, the first column taking spare width. A refusal shows right across, beneath its row."""
    layout = QGridLayout()
    layout.setHorizontalSpacing(8)
    layout.setVerticalSpacing(5)
    layout.setColumnStretch(0, 1)
    for place, head in enumerate(heads):
        layout.addWidget(Label(head, "small", "muted"), 0, place)
    for line in lines:
        number = layout.rowCount()
        for place, cell in enumerate(line):
            if cell is not None:
                layout.addWidget(Label(cell) if isinstance(cell, str) else cell, number, place)
            if isinstance(cell, Field):
                layout.addWidget(cell.error, layout.rowCount(), 0, 1, -1)
    return layout


def labelled(*inputs: QWidget) -> QGridLayout:
    """Inputs, each beside its accessible name."""
    return grid(*((each.accessibleName(), each) for each in inputs))


def section(title: str, *extras: Piece) -> QLayout:
    line = row(Label(title, "strong"), None, *extras)
    line.setContentsMargins(0, 6, 0, 0)
    return line
