"""Choosing the client for a form that was begun without one."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.gui.screens.clients.dialogs import ClientDialog
from app.gui.screens.clients.finder import Finder
from app.gui.widgets.basics import Button
from app.gui.widgets.dialogs import Dialog
from app.gui.workspace import Workspace
from core.errors import UserError
from core.progress import Progress
from db.records.clients import Client, find_client


class ClientPicker(Dialog):
    chosen = Signal(object)  # a Client

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        self._workspace = workspace
        self._finder = Finder(workspace.clinic)
        self._finder.setMinimumHeight(320)
        super().__init__(parent, "Whose assessment is this?", self._finder, action="Choose", width=480)
        self.buttons.insertWidget(0, Button("New client", self._add))
        self._finder.chosen.connect(self.submit)
        self._finder.search()
        self._finder.box.setFocus()

    def work(self) -> Callable[[Progress], Client]:
        clinic, entry = self._workspace.clinic, self._finder.table.current()
        if entry is None or (client := entry.client) is None:
            raise UserError("Select a client, or add a new one.")
        return lambda progress: find_client(clinic, client)

    def succeeded(self, result: Client) -> None:
        self.accept()
        self.chosen.emit(result)

    def _add(self) -> None:
        dialog = ClientDialog(self, self._workspace)
        dialog.stored.connect(self.succeeded)
        dialog.open()
