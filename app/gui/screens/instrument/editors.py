"""The two corrections that need no file: cut points, and the follow-up window."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QGridLayout, QWidget

from app.gui.screens.instrument.review import review_correction
from app.gui.widgets.basics import ElidedLabel, Label, Piece, column, form, row, scrolling, tooltip
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.inputs import Check, Field
from app.gui.workspace import Workspace
from app.text.instruments.corrections import ABOUT_FOLLOW_UP
from app.text.instruments.items import answers_that_are
from app.text.instruments.names import rule_name
from core.errors import UserError
from core.instruments.editing import with_conditions
from core.instruments.instrument import Instrument
from core.instruments.item import Item
from core.numbers import parse_count, parse_number, plain


class _Editor(Dialog):
    """It stays open behind the review, so that a second thought loses nothing."""

    def __init__(self, parent: QWidget, workspace: Workspace, title: str, *pieces: Piece, width: int) -> None:
        super().__init__(parent, title, *pieces, action="See what would change", width=width)
        self._workspace = workspace

    def edited(self, instrument: Instrument) -> Instrument:
        raise NotImplementedError

    def submit(self) -> None:
        try:
            proposed = self.edited(self._workspace.clinic.instrument)
            proposed.check_all()
        except (UserError, ValueError) as error:
            self.error.say(str(error))
        else:
            self.error.say("")
            review_correction(self, self._workspace, proposed).accepted.connect(self.accept)


class WindowEditor(_Editor):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        instrument = workspace.clinic.instrument
        window, scale = instrument.outcome.follow_up, instrument.scale
        assert scale, "an instrument with a window has one"
        parse = partial(parse_count, low=1, high=36_500)
        self._fields = {
            key: Field(name, parse, str(getattr(window, key)), unit=unit, width=70)
            for key, name, unit in (
                ("earliest", "Earliest", "days"),
                ("target", "Target", "days"),
                ("latest", "Latest", "days"),
                ("least_change", "Least change", "points"),
            )
        }
        about = ABOUT_FOLLOW_UP.format(scale=scale.label)
        pieces = Label(about, tone="muted", wrap=True), form(*self._fields.values())
        super().__init__(parent, workspace, "The follow-up window", *pieces, width=460)

    def edited(self, instrument: Instrument) -> Instrument:
        assert instrument.outcome.follow_up
        window = replace(instrument.outcome.follow_up, **{k: f.value() for k, f in self._fields.items()})
        return replace(instrument, outcome=replace(instrument.outcome, follow_up=window))


class CutsEditor(_Editor):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        instrument = workspace.clinic.instrument
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(6)
        self._grid.setColumnStretch(1, 1)
        cut = [item for item in instrument.items if item.present or item.present_range]
        self._heading("The answers that count as present")
        self._cuts = {item.id: self._line(item, "", item.present) for item in cut}
        coded = [condition for condition in instrument.protocol.walk() if condition.codes]
        if coded:
            self._heading(f"The answers that count in the {rule_name(instrument)}")
        self._rule = {
            c: {i: self._line(instrument.item(i), c.label, codes) for i, codes in c.codes.items()}
            for c in coded
        }
        sheet = scrolling(column(self._grid, None))
        sheet.setMinimumHeight(min(460, parent.window().height() - 200))
        super().__init__(parent, workspace, "Cut points", (sheet, 1), width=900)

    def edited(self, instrument: Instrument) -> Instrument:
        items = tuple(
            self._cuts[item.id].cut() if item.id in self._cuts else item for item in instrument.items
        )
        changed = {
            condition: replace(condition, codes={i: line.ticked() for i, line in lines.items()})
            for condition, lines in self._rule.items()
        }
        return replace(instrument, items=items, protocol=with_conditions(instrument.protocol, changed))

    def _heading(self, text: str) -> None:
        self._grid.addWidget(Label(text, "strong"), self._grid.rowCount(), 0, 1, 2)

    def _line(self, item: Item, condition: str, codes: tuple[str, ...]) -> "_Cut":
        name = f"{item.id}: {condition}" if condition else f"{item.id} {item.label}"
        label, cut, place = ElidedLabel(name), _Cut(item, name, codes), self._grid.rowCount()
        label.setFixedWidth(250)
        self._grid.addWidget(label, place, 0)
        self._grid.addWidget(cut, place, 1)
        return cut


class _Cut(QWidget):
    """A box to tick for each of an item's codes, or the two ends of a span of numbers."""

    def __init__(self, item: Item, name: str, codes: tuple[str, ...]) -> None:
        super().__init__()
        self._item, self._name, self._codes = item, name, codes
        # With many codes there is room for the meanings only in tooltips, and beside the ticked ones.
        spelt_out = sum(len(meaning) + 6 for meaning in item.codes.values()) <= 72
        self._boxes = {c: Check(f"{c} {m}" if spelt_out else c, c in codes) for c, m in item.codes.items()}
        self._meaning = ElidedLabel("", "small", "muted")
        self._spelt_out = spelt_out
        for code, box in self._boxes.items():
            box.setAccessibleName(f"{name}, code {code}")
            box.setToolTip(tooltip(item.codes[code]))
            box.toggled.connect(self._describe)
        ends = zip(("from", "to"), item.present_range or (), strict=False)
        self._ends = [Field(f"{name}, {side}", parse_number, plain(end), width=70) for side, end in ends]
        between = [self._ends[0], Label("to"), self._ends[1]] if self._ends else []
        self.setLayout(row(*self._boxes.values(), *between, (self._meaning, 1), spacing=10))
        self._describe()

    def ticked(self) -> tuple[str, ...]:
        codes = tuple(code for code, box in self._boxes.items() if box.isChecked())
        if not codes:
            raise UserError(f"{self._name}: tick at least one code.")
        return self._codes if set(codes) == set(self._codes) else codes

    def cut(self) -> Item:
        if self._ends:
            low, high = (float(end.value()) for end in self._ends)
            item = replace(self._item, present_range=(low, high))
        else:
            item = replace(self._item, present=self.ticked())
        # A name for the old cut, such as "At least often", would be untrue of the new.
        return item if item == self._item else replace(item, present_label="")

    def _describe(self) -> None:
        ticked = tuple(code for code, box in self._boxes.items() if box.isChecked())
        if not self._spelt_out:
            self._meaning.setText(
                answers_that_are(replace(self._item, present=ticked, present_label=""), True)
            )
