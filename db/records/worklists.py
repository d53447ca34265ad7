"""Lists of clients who need something done."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any
from uuid import UUID

from sqlalchemy import exists, func, select

from core.columns import UNKNOWN, Ints
from core.dates import local_time
from core.numbers import percent
from core.progress import Progress, quiet
from core.records.cases import select_cases
from core.records.cohort import Cohort
from core.records.worklists import follow_up_due, outcome_missing
from db.clinic import Clinic
from db.records.clients import Client, as_client, select_clients
from db.records.drafts import Draft, read_drafts
from db.records.history import History, load_history, uuid_at
from db.schema import assessments, clients, discharges, live, signatures


@dataclass(frozen=True)
class Entry:
    client: UUID | None  # a draft may have none yet
    client_id: str
    name: str
    detail: str
    draft: Draft | None = None

    @classmethod
    def of(cls, client: Client, detail: str, draft: Draft | None = None) -> "Entry":
        return cls(client.id, client.client_id, client.name, detail, draft)


def my_drafts(clinic: Clinic, today: date, progress: Progress = quiet) -> Sequence[Entry]:
    with clinic.reading() as connection:
        drafts = read_drafts(clinic, connection)

    def entry(draft: Draft) -> Entry:
        saved = local_time(draft.saved_at) if draft.saved_at else ""
        detail = f"{len(draft.content.answers)} of {len(clinic.instrument.items)} · {saved[:10]}"
        return (
            Entry.of(draft.client, detail, draft)
            if draft.client
            else Entry(None, "", "No client yet", detail, draft)
        )

    return list(map(entry, drafts))


def due_for_follow_up(clinic: Clinic, today: date, progress: Progress = quiet) -> Sequence[Entry]:
    window = clinic.instrument.outcome.follow_up
    return _awaiting(clinic, follow_up_due, today, progress, days_on=window.latest if window else 0)


def lacking_outcome(clinic: Clinic, today: date, progress: Progress = quiet) -> Sequence[Entry]:
    return _awaiting(clinic, outcome_missing, today, progress, days_on=0)


def likely_but_not_referred(clinic: Clinic, today: date, progress: Progress = quiet) -> Sequence[Entry]:
    """By each client's latest assessment; by the CAP if it had no estimate. The highest estimate is first."""
    later, signed = assessments.alias(), signatures.c
    same_client = assessments.c.client
    query = (
        select_clients(signed.decision, signed.positive_voters, signed.voters)
        .select_from(signatures)
        .join(assessments, assessments.c.id == signed.assessment)
        .join(clients, clients.c.client == same_client)
        .where(func.coalesce(signed.call, signed.cap), signed.decision != "refer", live(assessments))
        .where(~exists().where(later.c.client == same_client, later.c.date > assessments.c.date, live(later)))
        .where(
            ~exists().where(
                discharges.c.client == same_client, discharges.c.date >= assessments.c.date, live(discharges)
            )
        )
    )
    with clinic.reading() as connection:
        rows = {row.client: row for row in connection.execute(query)}.values()
    shares = [(row.positive_voters / row.voters if row.voters else None, row) for row in rows]
    return [
        Entry.of(
            as_client(row),
            f"{'Rule' if share is None else percent(share, 0)} · {row.decision}",
        )
        for share, row in sorted(shares, key=lambda pair: -(pair[0] or 0))
    ]


def count_cases(clinic: Clinic, today: date, progress: Progress = quiet) -> int:
    """How many clients could vote, were a reference published today."""
    with clinic.reading() as connection:
        return select_cases(load_history(clinic, connection, progress=progress).cohort, today)[1].cases


def _awaiting(
    clinic: Clinic, choose: Callable[[Cohort, date], Ints], today: date, progress: Progress, *, days_on: int
) -> Sequence[Entry]:
    without_outcome = select(assessments.c.client).where(assessments.c.outcome == UNKNOWN)
    with clinic.reading() as connection:
        history = load_history(clinic, connection, only=without_outcome, progress=progress)
    return _Assessed(history, choose(history.cohort, today), days_on)


@dataclass(frozen=True, eq=False)
class _Assessed(Sequence[Entry]):
    """An entry for each of these assessments, made when asked for. Its detail is a day, `days_on` later."""

    history: History
    rows: Ints
    days_on: int

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        people, table, row = self.history.cohort.clients, self.history.cohort.assessments, self.rows[place]
        client, day = table.client[row], (table.date[row] + self.days_on).item()
        return Entry(
            uuid_at(self.history.clients, client),
            people.client_id[client],
            people.name[client],
            str(day or "No date"),
        )
