"""A form over a scenario's entries. It reads nothing itself: core does, and says what to refuse."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from app.gui.widgets.basics import Button, Label, Piece, column, panel, row, tooltip
from app.gui.widgets.inputs import Check, Choice, Field
from core.bayes.entries import YES, Entries, new_row, rows, share_unit

NUMBER_WIDTH = 64
REMOVER_WIDTH = 22


class _Entry(Field[str]):
    """A percent field shows, in place of its sign, what counts such as "14 of 34" come to."""

    def __init__(self, name: str, text: str, unit: str, hint: str, width: int) -> None:
        super().__init__(name, str, text, unit=unit, hint=hint, width=width)
        self.edit.setMaxLength(60)
        self.edit.setCursorPosition(0)
        self._signs = [label for label in self.findChildren(Label) if label.text() == "%"]
        self.changed.connect(self._show_unit)
        self._show_unit()

    def _show_unit(self) -> None:
        for label in self._signs:
            label.setText(share_unit(self.text()))


class Form(QWidget):
    """Subclasses `build` it from `entries`, which happens again whenever its rows or its kind change."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.entries: dict[str, str] = {}
        self._inputs: dict[str, QWidget] = {}
        self._content: QWidget | None = None
        self._column = column()
        self.setLayout(self._column)

    def build(self) -> list[Piece]:
        raise NotImplementedError

    def load(self, entries: Entries, focus: str = "") -> None:
        self.entries, self._inputs = dict(entries), {}
        old, self._content = self._content, panel(column(*self.build()))
        self._column.addWidget(self._content)
        self._content.show()
        self._order_tabs(self._content)
        if focus or self.isAncestorOf(self.window().focusWidget() or self.window()):
            self._inputs.get(focus, next(iter(self._inputs.values()))).setFocus()
        if old:
            old.hide()
            old.deleteLater()
        self.changed.emit()

    def type_in(self, entries: Entries) -> None:
        """As if the user had, all at once."""
        with QSignalBlocker(self):
            for key, text in entries.items():
                self._field(key).set_text(text)
        self.changed.emit()

    def refuse(self, reasons: Mapping[str, str]) -> str:
        """Show each reason beside its field, and return a line about the first. A blank is only asked for."""
        lines = []
        for key, field in self._inputs.items():
            if isinstance(field, Field):
                reason = reasons.get(key, "")
                field.refuse(reason if field.text().strip() else "")
                if reason:
                    lines.append(f"{field.accessibleName()}: {reason}")
        return lines[0] if lines else ""

    def number(
        self, key: str, name: str, *, unit: str = "", hint: str = "", width: int = NUMBER_WIDTH
    ) -> Field[str]:
        field = _Entry(name, self.entries.setdefault(key, ""), unit, hint, width)
        field.changed.connect(partial(self._typed, key))
        self._inputs[key] = field
        return field

    def share(self, key: str, name: str, *, hint: str = "", width: int = 108) -> Field[str]:
        field = self.number(key, name, unit="%", hint=hint, width=width)
        field.edit.setToolTip(tooltip("A percentage, or counts such as 14 of 34"))
        return field

    def name(self, key: str, name: str, hint: str) -> Field[str]:
        field = self.number(key, name, hint=hint, width=0)
        field.edit.setMinimumWidth(60)
        return field

    def choice(
        self, key: str, name: str, options: Mapping[str, str], *, rebuilds: bool = False
    ) -> Choice[str]:
        choice = self._inputs[key] = Choice(name, options)
        choice.set_value(self.entries.setdefault(key, next(iter(options))))
        choice.currentIndexChanged.connect(partial(self._chosen, key, rebuilds))
        return choice

    def check(self, key: str, name: str, *, rebuilds: bool = False) -> Check:
        check = self._inputs[key] = Check(name, self.entries.get(key) == YES)
        check.toggled.connect(partial(self._chosen, key, rebuilds))
        return check

    def adder(self, key: str, text: str, most: int) -> Button:
        """A button that adds a row to the list `key`."""
        button = self._inputs[key] = Button(text, partial(self._add, key), "link")
        button.setEnabled(len(rows(self.entries, key)) < most)
        button.setToolTip(f"Up to {most}")
        return button

    def remover(self, key: str, number: str, name: str, least: int) -> Button | None:
        if len(rows(self.entries, key)) <= least:
            return None
        button = Button("✕", partial(self._remove, key, number), "link")
        button.setFixedWidth(REMOVER_WIDTH)
        button.setAccessibleName(f"Remove {name}")
        button.setToolTip(f"Remove {name}")
        return button

    def added(self, key: str, number: str) -> str:
        """Give a new row its first entries, if any, and say which input to type in."""
        raise NotImplementedError

    def _add(self, key: str, _checked: bool = False) -> None:
        number = new_row(self.entries)
        self.entries[key] += f" {number}"
        focus = self.added(key, number)
        self.load(self.entries, focus)

    def _remove(self, key: str, number: str, _checked: bool = False) -> None:
        kept = " ".join(each for each in rows(self.entries, key) if each != number)
        self.load({**self.entries, key: kept}, key)

    def _field(self, key: str) -> Field[str]:
        field = self._inputs[key]
        assert isinstance(field, Field)
        return field

    def _typed(self, key: str) -> None:
        self.entries[key] = self._field(key).text()
        self.changed.emit()

    def _chosen(self, key: str, rebuilds: bool, _state: object) -> None:
        source = self._inputs[key]
        assert isinstance(source, Choice | Check)
        self.entries[key] = source.value() if isinstance(source, Choice) else YES * source.isChecked()
        if rebuilds:
            self.load(self.entries, key)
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


def hint(text: str) -> Label:
    return Label(text, "small", "muted", wrap=True)
