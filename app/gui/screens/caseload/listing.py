"""The list in view, with what can be done with it as a whole."""

from functools import partial
from pathlib import Path

from app.gui.screens.caseload.chooser import Chooser
from app.gui.screens.clients.finder import Finder
from app.gui.widgets.basics import Button, Card, Label, Notice, shortcut
from app.gui.widgets.dialogs import choose_target
from app.gui.widgets.inputs import Choice
from app.gui.widgets.jobs import Job
from app.text.clients.worklists import SAVED_LIST
from core.numbers import counted
from core.progress import Progress
from core.saving import check_output
from core.sheets import save_sheet
from db.caseload.worklists import Due, Order, copy_of_list
from db.clinic import Clinic


class ListCard(Card):
    def __init__(self, clinic: Clinic, finder: Finder, chooser: Chooser) -> None:
        self._clinic, self._finder, self._chooser = clinic, finder, chooser
        self._order, self._notice = Choice[Order]("Sort by", {}), Notice()
        self._order.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        extras = (
            Label(self._order.accessibleName(), tone="muted"),
            self._order,
            shortcut(Button("Print", self._print), "Ctrl+P", "Print this list"),
            shortcut(Button("Export", self._choose_target), "Ctrl+S", "Save this list, with its names"),
        )
        super().__init__(finder.worklist.title, self._notice, (finder, 1), extras=extras)
        self._copying = Job(self, self._fail)
        self._order.activated.connect(self._sort)
        finder.turned.connect(self._describe)
        self._describe()

    def _describe(self) -> None:
        worklist, order = self._finder.worklist, self._finder.order
        self.heading.setText(worklist.title)
        self._notice.say("")
        orders = {worklist.order: "Default"} | {
            field.order: field.title for field in worklist.fields if field.order.keys
        }
        self._order.set_options(orders)
        self._order.set_value(next(each for each in orders if each.keys == order.keys))

    def _sort(self) -> None:
        self._finder.sort(self._order.value())

    def _print(self) -> None:
        from app.gui.widgets.printing import print_document  # the reports are kept off the launch
        from app.reports.document import Document
        from app.reports.worklist import worklist_document

        clinic, finder = self._clinic, self._finder
        worklist, now, within, order = finder.worklist, finder.now, finder.within, finder.order
        if selection := worklist.select(now):
            filters = self._chooser.filters if isinstance(selection, Due) else ""

            def lay_out(progress: Progress) -> Document:
                entries = copy_of_list(clinic, selection, within, order, "list_printed", worklist.name)
                return worklist_document(clinic, worklist, entries, now, filters)

            self._copying.start(lay_out, partial(print_document, self))

    def _choose_target(self) -> None:
        name = f"{self._finder.worklist.title} {self._finder.now.today}"
        choose_target(self, name, {"xlsx": "Excel", "csv": "CSV"}, self._export)

    def _export(self, path: Path) -> None:
        from app.reports.worklist import worklist_sheet

        clinic, finder = self._clinic, self._finder
        worklist, now, within, order = finder.worklist, finder.now, finder.within, finder.order
        if selection := worklist.select(now):

            def export(progress: Progress) -> str:
                check_output(path)
                entries = copy_of_list(clinic, selection, within, order, "list_exported", worklist.name)
                save_sheet(worklist_sheet(worklist, entries, now, synthetic=clinic.synthetic), path)
                return SAVED_LIST.format(clients=counted(len(entries), "client"), file=path.name)

            self._notice.say("Saving…", "accent")
            self._copying.start(export, partial(self._notice.say, tone="good"))

    def _fail(self, why: str) -> None:
        self._notice.say(why, "bad")
