"""Saving, opening and removing named scenarios."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Label
from app.gui.widgets.dialogs import Dialog, ask
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.jobs import Work, task
from app.gui.widgets.tables import Column, RowButton, Table
from app.text.calculator import hints as words
from app.text.calculator.scenario import TOPICS
from core.bayes.inputs import Inputs
from core.bayes.scenario import Scenario
from core.errors import UserError
from db.analysis.scenarios import SavedScenario, remove_scenario, save_scenario, saved_scenarios
from db.clinic import Clinic


class SaveDialog(Dialog):
    """Its button reads Replace while the name is that of a saved scenario."""

    saved = Signal(str)

    def __init__(self, parent: QWidget, clinic: Clinic, scenario: Scenario[Inputs], name: str) -> None:
        self._name = TextInput("Name", name, hint="Name")
        note = Label(words.SHARED, tone="muted", wrap=True)
        super().__init__(parent, "Save this scenario", self._name, note, action="Save")
        self._clinic, self._scenario = clinic, scenario
        self._others: Sequence[SavedScenario] = ()
        self._name.setMaxLength(80)
        self._name.selectAll()
        self._name.textChanged.connect(self._label_button)
        self.job.start(task(saved_scenarios, clinic), self._listed)

    def work(self) -> Work[None]:
        replacing = old.id if (old := self._namesake()) else None
        return task(save_scenario, self._clinic, self._name.text(), self._scenario, replacing=replacing)

    def succeeded(self, result: None) -> None:
        self.saved.emit(self._name.text().strip())
        self.accept()

    def _listed(self, saved: Sequence[SavedScenario]) -> None:
        self._others = saved
        self._label_button()

    def _namesake(self) -> SavedScenario | None:
        name = self._name.text().strip().casefold()
        return next((each for each in self._others if each.name.casefold() == name), None)

    def _label_button(self) -> None:
        self.confirm.rename("Replace" if self._namesake() else "Save")


class OpenDialog(Dialog):
    chosen = Signal(object)  # a Saved

    def __init__(self, parent: QWidget, clinic: Clinic) -> None:
        columns = [
            Column[SavedScenario]("Name", lambda each: each.name, stretch=True),
            Column[SavedScenario]("Topic", lambda each: TOPICS[each.scenario.topic]),
        ]
        self._table = Table("Saved scenarios", columns, one_row=True)
        self._table.setMinimumHeight(240)
        super().__init__(parent, "Saved scenarios", (self._table, 1), action="Open", width=520)
        self._clinic = clinic
        self.buttons.insertWidget(0, RowButton("Remove", self._table, self._ask_to_remove, "danger"))
        self._table.opened.connect(self.submit)
        self._list()

    def work(self) -> None:
        if not (saved := self._table.current()):
            raise UserError("Choose a scenario first.")
        self.chosen.emit(saved)

    def _list(self, _removed: None = None) -> None:
        self.job.start(task(saved_scenarios, self._clinic), self._listed)

    def _listed(self, saved: Sequence[SavedScenario]) -> None:
        self._table.empty = words.NONE_SAVED
        self._table.show_rows(saved)
        self._table.selectRow(0)

    def _ask_to_remove(self, saved: SavedScenario) -> None:
        text = words.REMOVING.format(name=saved.name)
        ask(self, "Remove this scenario?", text, "Remove", partial(self._remove, saved))

    def _remove(self, saved: SavedScenario) -> None:
        self.job.start(task(remove_scenario, self._clinic, saved), self._list)
