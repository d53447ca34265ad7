"""What can be done with the client whose page is open. A new action is one more line of ACTIONS."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from app.gui.screens.clients.dialogs import ClientDialog, DischargeDialog
from app.gui.workspace import Workspace
from db.clinic import Role
from db.records.timeline import Timeline


@dataclass(frozen=True)
class Action:
    caption: str
    run: Callable[[QWidget, Workspace, Timeline], object]
    keys: str = ""  # with these it has a button of its own; otherwise it is under More
    role: Role = "clinician"
    offered: Callable[[Workspace, Timeline], bool] = lambda workspace, timeline: True


def _edit(page: QWidget, workspace: Workspace, timeline: Timeline) -> None:
    ClientDialog(page, workspace, timeline.client).open()


def _discharge(page: QWidget, workspace: Workspace, timeline: Timeline) -> None:
    DischargeDialog(page, workspace, timeline.client).open()


ACTIONS = (
    Action("Edit", _edit, "F2"),
    Action("Discharge", _discharge, "Ctrl+D"),
)
