"""The row of settings above the results."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, Literal, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from app.gui.widgets.basics import Button, Card, Label, column, panel, row, tooltip
from app.gui.widgets.inputs import Choice, Field
from app.text.prediction.methods import method_label, method_summary
from core.dates import parse_date
from core.evaluation import settings as choices
from core.evaluation.settings import Settings
from core.numbers import parse_percent, plain
from core.prediction.methods import DEFAULT_METHODS, METHODS
from core.stats.costs import Costs

T = TypeVar("T")
_Basis = Literal["base", "typed", "costs", "capacity"]
_Design = Literal["regions", "folds", "later"]
_BASES: dict[_Basis, str] = {
    "base": "Base rate",
    "typed": "Typed",
    "costs": "From costs",
    "capacity": "By capacity",
}
_DESIGNS: dict[_Design, str] = {"regions": "Regions", "folds": "Folds", "later": "Later years"}


class SettingsBar(Card):
    """Inputs appear only where they apply."""

    changed = Signal()
    submitted = Signal()

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__("")
        self.body.setContentsMargins(12, 7, 12, 9)
        self.body.setSpacing(4)
        self._row = row()
        self.body.addLayout(self._row)
        self._boxes: dict[QWidget, QWidget] = {}

        self.k = self._field("K", choices.parse_size, 44, "How many similar clients vote, before ties")
        self.basis = self._choice("Threshold", _BASES)
        self.threshold = self._field(
            "At least, %", parse_percent, 68, "Call positive at or above this estimate"
        )
        self.capacity = self._field(
            "Can treat, %", _parse_capacity, 72, "The share of clients to call positive"
        )
        self.false_positive = self._field("FP cost", choices.parse_cost, 52, "The harm of a false positive")
        self.false_negative = self._field("FN cost", choices.parse_cost, 52, "The harm of a false negative")
        self.start = self._field(
            "From", parse_date, 98, "The first assessment date, as year-month-day", "earliest"
        )
        self.end = self._field("To", parse_date, 98, "The last assessment date, as year-month-day", "latest")
        self.design = self._choice("Hold out", _DESIGNS)
        self.test_from = self._field(
            "Test from", parse_date, 98, "Learn from clients before this day, as year-month-day"
        )
        self.folds = self._field(
            "Folds", choices.parse_folds, 40, "Cross-validate with this many random folds"
        )
        self.paper = self._choice("Train on", {False: "All the rest", True: "Paper protocol"})
        self.sample = self._field("Sample", choices.parse_size, 54, "Clients drawn for each training set")
        self.repeats = self._field("Repeats", choices.parse_repeats, 48, "Samples that show the spread")
        self.seed = self._field(
            "Seed", choices.parse_seed, 48, "The same seed gives the same samples and folds"
        )

        self.methods, menu = Button("Other methods"), QMenu(self)
        self.methods.setMenu(menu)
        self.methods.setMinimumWidth(84)
        menu.setToolTipsVisible(True)
        self.others = {
            name: menu.addAction(method_label(name)) for name in METHODS if name not in DEFAULT_METHODS
        }
        for name, action in self.others.items():
            action.setCheckable(True)
            action.setToolTip(tooltip(method_summary(name)))
            action.toggled.connect(self._change)
        self._place(self.methods)
        self._row.addStretch(1)
        for button in buttons:
            self._row.addWidget(button, alignment=Qt.AlignmentFlag.AlignBottom)
        self.show_settings(Settings())

    def settings(self) -> Settings:
        """Raises UserError if an input will not do."""
        basis, paper = self.basis.value(), self.paper.value()
        return Settings(
            methods=(*DEFAULT_METHODS, *(name for name, action in self.others.items() if action.isChecked())),
            k=self.k.value(),
            threshold=self.threshold.value() if basis == "typed" else None,
            costs=Costs(self.false_positive.value(), self.false_negative.value())
            if basis == "costs"
            else None,
            capacity=self.capacity.value() if basis == "capacity" else None,
            test_from=self.test_from.value() if self.design.value() == "later" else None,
            start=self.start.optional(),
            end=self.end.optional(),
            sample=self.sample.value() if paper else None,
            repeats=self.repeats.value() if paper else choices.DEFAULT_REPEATS,
            folds=self.folds.value() if self.design.value() == "folds" else None,
            seed=self.seed.value(),
        )

    def show_settings(self, settings: Settings) -> None:
        typed, costs = settings.threshold, [plain(cost) for cost in settings.costs or ()] or ["", ""]
        texts: dict[Field[Any], object] = {
            self.k: settings.k,
            self.threshold: "" if typed is None else plain(typed * 100),
            self.false_positive: costs[0],
            self.false_negative: costs[1],
            self.capacity: plain(settings.capacity * 100) if settings.capacity else "",
            self.test_from: settings.test_from or "",
            self.start: settings.start or "",
            self.end: settings.end or "",
            self.folds: settings.folds or choices.DEFAULT_FOLDS,
            self.sample: settings.sample or choices.PAPER_SAMPLE,
            self.repeats: settings.repeats,
            self.seed: settings.seed,
        }
        for field, text in texts.items():
            field.set_text(str(text))
        basis: _Basis = "costs" if settings.costs else "base" if typed is None else "typed"
        self.basis.set_value("capacity" if settings.capacity else basis)
        self.design.set_value("later" if settings.test_from else "folds" if settings.folds else "regions")
        self.paper.set_value(settings.sample is not None)
        for name, action in self.others.items():
            action.setChecked(name in settings.methods)
        self._change()

    def _field(self, name: str, parse: Callable[[str], T], width: int, tip: str, hint: str = "") -> Field[T]:
        field = Field(name, parse, hint=hint)
        field.setFixedWidth(width)
        field.setToolTip(tooltip(tip))
        field.changed.connect(self._change)
        field.edit.returnPressed.connect(self.submitted)
        self.body.addWidget(field.error)  # the field is too narrow to hold its own refusal
        self._place(field)
        return field

    def _choice(self, name: str, options: dict[T, str]) -> Choice[T]:
        choice = Choice(name, options)
        choice.currentIndexChanged.connect(self._change)
        self._place(choice)
        return choice

    def _place(self, widget: QWidget) -> None:
        self._boxes[widget] = panel(
            column(Label(widget.accessibleName(), "small", "muted"), widget, spacing=2)
        )
        self._row.addWidget(self._boxes[widget])

    def _change(self) -> None:
        basis, paper = self.basis.value(), self.paper.value()
        applies: dict[Field[Any], bool] = {
            self.threshold: basis == "typed",
            self.false_positive: basis == "costs",
            self.false_negative: basis == "costs",
            self.capacity: basis == "capacity",
            self.folds: self.design.value() == "folds",
            self.test_from: self.design.value() == "later",
            self.sample: paper,
            self.repeats: paper,
        }
        for field, shown in applies.items():
            self._boxes[field].setVisible(shown)
            field.error.setVisible(shown and bool(field.error.text()))
        chosen = sum(action.isChecked() for action in self.others.values())
        self.methods.setText(f"{chosen} more" if chosen else "None")
        self.changed.emit()


def _parse_capacity(text: str) -> Fraction:
    return choices.checked_capacity(parse_percent(text))
