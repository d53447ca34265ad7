"""The Caseloads tab: who has which clients and drafts, and handing them to a colleague."""

from typing import NamedTuple
from uuid import UUID

from PySide6.QtWidgets import QWidget

from app.gui.screens.tab import Tab, side_by_side, topic
from app.gui.widgets.basics import Button, Card, Label, column, form, row
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.inputs import Check, Choice, Field
from app.gui.widgets.jobs import Work, task
from app.gui.widgets.tables import Column, RowButton, Table
from app.gui.workspace import Workspace
from app.text.clients import cover as words
from core.dates import local_time
from core.errors import UserError
from core.numbers import counted, parse_count
from db.caseload.cover import OpenDraft, Workload, hand_over, workloads
from db.caseload.worklists import NOBODY, Overview, read_overview, set_reassessment_days
from db.clinic import Clinic


class _Draft(NamedTuple):
    load: Workload
    draft: OpenDraft


_LOADS: list[Column[Workload]] = [
    Column("Clinician", words.owner, stretch=True),
    Column("Clients", lambda load: f"{load.clients:,}", number=True),
    Column("Open drafts", lambda load: f"{len(load.drafts):,}" if load.clinician else "", number=True),
]
_DRAFTS: list[Column[_Draft]] = [
    Column("Begun by", lambda each: words.owner(each.load)),
    Column("Id", lambda each: each.draft.client.client_id if each.draft.client else ""),
    Column(
        "Name", lambda each: each.draft.client.name if each.draft.client else "No client yet", stretch=True
    ),
    Column("Last saved", lambda each: local_time(each.draft.saved_at)),
]


class Taker(Choice[UUID | None]):
    """Who is to take over. It has no default, since work must not go to whoever is first in the list."""

    def __init__(self, giver: Workload, loads: list[Workload], nobody: str = "") -> None:
        others = (load.clinician for load in loads if load is not giver)
        options: dict[UUID | None, str] = {None: "Choose…"}
        options |= {each.id: each.name for each in others if each and each.available}
        super().__init__("Hand over to", options | ({NOBODY: nobody} if nobody else {}))

    def chosen(self) -> UUID | None:
        if self.value() is None:
            raise UserError("Choose who is to take over.")
        return None if self.value() == NOBODY else self.value()


class CaseloadsTab(Tab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._regions: list[str] = []
        self._loads = Table("Caseloads", _LOADS, one_row=True)
        self._drafts = Table("Open drafts", _DRAFTS, empty=words.NO_DRAFTS, copyable=False, one_row=True)
        hand = RowButton("Hand over…", self._loads, self._hand_over, applies=lambda w: w.clients or w.drafts)
        hand_draft = RowButton("Hand over this draft…", self._drafts, self._hand_over_draft)
        self._days = Field("Routine reassessment", parse_count, unit="days", width=70)
        interval = topic(
            "Routine reassessment", words.REASSESSMENT, self._days, Button("Set", self._set_days)
        )
        lists = row(
            (Card("Caseloads", self._loads, extras=(hand,)), 2),
            (Card("Open drafts", self._drafts, extras=(hand_draft,)), 3),
            spacing=10,
        )
        self.setLayout(column(self.notice, (lists, 1), side_by_side(interval), spacing=10))
        self._loads.opened.connect(hand.click)
        self._drafts.opened.connect(hand_draft.click)
        self._days.edit.returnPressed.connect(self._set_days)

    def load(self) -> None:
        clinic = self.clinic
        self.loading.start(lambda _: (workloads(clinic), read_overview(clinic)), self._show)

    def _show(self, loaded: tuple[list[Workload], Overview]) -> None:
        loads, self._regions = loaded[0], loaded[1].regions
        self._loads.show_rows(loads)
        drafts = (_Draft(load, draft) for load in loads for draft in load.drafts)
        self._drafts.show_rows(sorted(drafts, key=lambda each: each.draft.saved_at))
        self._days.set_text(str(loaded[1].reassessment_days))

    def _hand_over(self, load: Workload) -> None:
        self._ask(load, load)

    def _hand_over_draft(self, chosen: _Draft) -> None:
        self._ask(chosen.load, Workload(chosen.load.clinician, 0, [chosen.draft]))

    def _ask(self, giver: Workload, work: Workload) -> None:
        taker = Taker(giver, list(self._loads.rows), "Nobody" if work.clients and work.clinician else "")
        dialog = _HandOver(self, self.clinic, work, taker, self._regions)
        dialog.accepted.connect(self._handed_over)
        dialog.open()

    def _handed_over(self) -> None:
        self.workspace.records_changed.emit()
        self.report(words.HANDED_OVER)

    def _set_days(self) -> None:
        try:
            days = self._days.value()
        except UserError as error:
            self.fail(str(error))
        else:
            self.save(task(set_reassessment_days, self.clinic, days), words.INTERVAL_SET.format(days=days))


class _HandOver(Dialog):
    def __init__(
        self, parent: QWidget, clinic: Clinic, work: Workload, taker: Taker, regions: list[str]
    ) -> None:
        self._clinic, self._work, self._taker = clinic, work, taker
        self._clients = Check(f"Clients ({work.clients:,} in all)", bool(work.clients))
        self._region = Choice[str | None](
            "Clients in", dict([(None, "All regions"), *zip(regions, regions, strict=True)])
        )
        self._drafts = Check(counted(len(work.drafts), "open draft"), bool(work.drafts))
        fields = form(taker, self._region)
        pieces = fields, self._clients, self._drafts, Label(words.HANDING_OVER, tone="muted", wrap=True)
        super().__init__(parent, f"Hand over from: {words.owner(work)}", *pieces, action="Hand over")
        fields.setRowVisible(self._region, bool(work.clients))
        self._clients.setVisible(bool(work.clients))
        self._drafts.setVisible(bool(work.drafts))
        self._clients.toggled.connect(self._region.setEnabled)

    def work(self) -> Work[None]:
        clinic, taker, giver = self._clinic, self._taker.chosen(), self._work.clinician
        clients, region = self._clients.isChecked(), self._region.value()
        drafts = [draft.id for draft in self._work.drafts if self._drafts.isChecked()]
        if not clients and not drafts:
            raise UserError("Tick what is to be handed over.")
        return task(
            hand_over,
            clinic,
            giver.id if giver else None,
            taker,
            clients=clients,
            region=region,
            open_drafts=drafts,
        )
