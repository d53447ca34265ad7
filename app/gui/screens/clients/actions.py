"""What can be done with the client whose page is open. A new action is one more line of ACTIONS."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from app.gui.screens.clients.dialogs.corrections import UnmergeDialog, merge
from app.gui.screens.clients.dialogs.details import ClientDialog
from app.gui.screens.clients.dialogs.outcomes import DischargeDialog, OutcomeDialog
from app.gui.screens.clients.dialogs.recording import AssignDialog
from app.gui.screens.clients.dialogs.rights import EraseDialog, change_opt_out, copy_record
from app.gui.screens.clients.referrals import ReferralDialog, refer
from app.gui.widgets.dialogs import opening
from app.gui.workspace import Workspace
from core.records.episodes import Status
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
    dialog = ClientDialog(page, workspace, timeline.client)
    dialog.preferred.connect(workspace.show_client)
    dialog.open()


def _refer(page: QWidget, workspace: Workspace, timeline: Timeline) -> None:
    """On to the open referral, if there is just one."""
    match [referral for referral in timeline.referrals if referral.open]:
        case [referral]:
            ReferralDialog(page, workspace, timeline.client, referral).open()
        case _:
            refer(page, workspace, timeline)


def _on_service(workspace: Workspace, timeline: Timeline) -> bool:
    return timeline.standing.status < Status.DISCHARGED


def _outcome_by_hand(workspace: Workspace, timeline: Timeline) -> bool:
    return workspace.clinic.instrument.outcome.follow_up is None and bool(timeline.live_records)


ACTIONS = (
    Action("Edit", _edit, "F2"),
    Action("Referral", _refer, "Ctrl+R", offered=_on_service),
    Action("Discharge", opening(DischargeDialog), "Ctrl+D"),
    Action("Outcome", opening(OutcomeDialog), "Ctrl+U", offered=_outcome_by_hand),
    Action("Make another referral…", refer, offered=lambda w, t: _on_service(w, t) and bool(t.referrals)),
    Action("Assign to a clinician…", opening(AssignDialog)),
    Action("Merge with a duplicate…", merge),
    Action("Unmerge…", opening(UnmergeDialog), offered=lambda _, timeline: bool(timeline.merged)),
    Action(
        "Opt out of being a neighbour…", change_opt_out, offered=lambda _, timeline: not timeline.opted_out
    ),
    Action("Opt back in…", change_opt_out, offered=lambda _, timeline: timeline.opted_out),
    Action("Copy of their record…", copy_record, role="supervisor"),
    Action("Erase…", opening(EraseDialog), role="supervisor"),
)
