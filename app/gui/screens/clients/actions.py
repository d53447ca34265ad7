"""What can be done with the client whose page is open. A new action is one more line of ACTIONS."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from app.gui.screens.clients.dialogs import ClientDialog
from app.gui.screens.clients.outcome_dialogs import DischargeDialog, OutcomeDialog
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
    DischargeDialog(page, workspace, timeline).open()


def _give_outcome(page: QWidget, workspace: Workspace, timeline: Timeline) -> None:
    OutcomeDialog(page, workspace, timeline).open()


def _outcome_by_hand(workspace: Workspace, timeline: Timeline) -> bool:
    return workspace.clinic.instrument.outcome.follow_up is None and bool(timeline.live_records)


ACTIONS = (
    Action("Edit", _edit, "F2"),
    Action("Discharge", _discharge, "Ctrl+D"),
    Action("Outcome", _give_outcome, "Ctrl+U", offered=_outcome_by_hand),
)
