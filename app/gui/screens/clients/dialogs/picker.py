"""Choosing a client in a dialog."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.gui.screens.clients.dialogs.details import ClientDialog
from app.gui.screens.clients.finder import Finder
from app.gui.widgets.basics import Button
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.jobs import Work, task
from app.gui.workspace import Workspace
from core.errors import UserError
from db.records.clients import Client, find_client


class ClientPicker(Dialog):
    chosen = Signal(object)  # a Client

    def __init__(self, parent: QWidget, workspace: Workspace, title: str, *, can_add: bool = True) -> None:
        self._workspace = workspace
        self._finder = finder = Finder(workspace.clinic)
        finder.setMinimumHeight(280)
        super().__init__(parent, title, finder.box, finder, action="Choose", width=850)
        if can_add:
            self.buttons.insertWidget(0, Button("New client", self._add))
        finder.chosen.connect(self.submit)
        finder.search()
        finder.box.setFocus()

    def work(self) -> Work[Client]:
        clinic, entry = self._workspace.clinic, self._finder.table.current()
        if entry is None or (client := entry.client) is None:
            raise UserError("Select a client.")
        return task(find_client, clinic, client)

    def succeeded(self, result: Client) -> None:
        self.accept()
        self.chosen.emit(result)

    def _add(self) -> None:
        dialog = ClientDialog(self, self._workspace)
        dialog.chosen.connect(self.succeeded)
        dialog.open()
