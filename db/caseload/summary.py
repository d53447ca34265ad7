"""The `caseload` table: one row for each person, from which every list is read.

It follows from the records alone. `Clinic.log` notes each event that may have put it out of date, and every
reader catches up first, so no action needs to remember it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING, Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Row, bindparam, delete, func, select, union, update

from core.columns import UNKNOWN
from core.progress import Progress, part, quiet
from core.records.cases import baselines
from core.records.cohort import Cohort
from core.records.episodes import latest, standings
from core.records.matching.hashing import found_in, keys_of
from core.records.matching.identity import search_key
from core.records.referrals import REVIEW_AFTER, URGENCIES
from core.records.validity import contradictions
from db import schema
from db.actions import CHANGES_ANYONE, CHANGES_ITS_OWN, changes_caseload
from db.clinic import Clinic, Role
from db.engine.arrays import Uuids, insert_columns, load_columns
from db.engine.bulk import insert_rows
from db.records.assignments import read_assignments
from db.records.clients import read_entry
from db.records.course.history import History, load_history, uuid_at
from db.records.mergers import FEW, Only, People, people
from db.records.referrals import Referral, live_referrals
from db.schema import assessments, audit, caseload, live, signatures, stale

if TYPE_CHECKING:  # the window starts without the file reader
    from core.files.import_plan import Comparison

_GIVEN = (schema.clients, assessments, schema.discharges, schema.assignments)  # by events that name nobody
UNDATED = date.min  # stands for the day of an assessment that has none
_NO_WORK = dict.fromkeys(
    ["clinician", "estimate", "passed_over", "review", "referred", "urgency", "disciplines", "sent"]
)


@contextmanager
def reading_caseload(
    clinic: Clinic, role: Role = "clinician", progress: Progress = quiet
) -> Iterator[Connection]:
    with clinic.reading(role) as connection:
        if connection.scalar(select(stale.c.cause).limit(1)) is None:
            yield connection
            return
    with clinic.writing() as connection:
        catch_up(clinic, connection, progress)
    with clinic.reading(role) as connection:
        yield connection


def catch_up(
    clinic: Clinic, connection: Connection, progress: Progress = quiet, changed: set[UUID] | None = None
) -> None:
    """A long action ends with this, so that the next list does not have to wait for it.

    `changed`, if known, are the only clients to whom their new clinical records make any difference.
    """
    causes = (
        select(audit.c.id, audit.c.action).select_from(stale).outerjoin(audit, audit.c.id == stale.c.cause)
    )
    actions = set(connection.scalars(causes.with_only_columns(audit.c.action).distinct()))
    if not actions:
        return
    only: Only = None
    if actions.isdisjoint({None, *CHANGES_ANYONE}) and connection.scalar(select(caseload.c.client).limit(1)):
        touched = [causes.with_only_columns(audit.c.client).where(audit.c.client.is_not(None))]
        if actions & CHANGES_ITS_OWN:
            events = causes.with_only_columns(audit.c.id).where(audit.c.action.in_(CHANGES_ITS_OWN))
            tables = _GIVEN if changed is None else [schema.assignments]
            touched += [select(table.c.client).where(table.c.event.in_(events)) for table in tables]
        few = {*connection.scalars(union(*touched).limit(FEW + 1)), *(changed or ())}
        only = few if len(few) <= FEW else None
    summarise(clinic, connection, only, progress)
    connection.execute(delete(stale))


def summarise(clinic: Clinic, connection: Connection, only: Only, progress: Progress = quiet) -> None:
    """Work out these clients' rows afresh."""
    whose = people(connection, only)
    history = load_history(clinic, connection, only=only, progress=part(progress, 0, 0.6))
    columns = _course_of_care(history.cohort) | {"client": history.clients, "region": history.regions}
    for entry, survivor in sorted(whose.survivors.items()):
        if entry != survivor:  # so that the id and name of a merged entry still find the person
            other = read_entry(connection, entry)
            columns["search"][_row(history, survivor)] += search_key(other.name, other.client_id)
    connection.execute(delete(caseload).where(whose.own(caseload)))
    insert_columns(connection, caseload, columns, part(progress, 0.6, 1))
    if work := _work(connection, whose, history, columns["assessed"]):
        rows = [_NO_WORK | values | {"person": person} for person, values in work.items()]
        connection.execute(update(caseload).where(caseload.c.client == bindparam("person")), rows)


def take_in_import(clinic: Clinic, connection: Connection, found: "Comparison", uuids: Uuids) -> None:
    """As `catch_up`, but the file is all that is known of its new clients, so they are not read back.

    The table must have been up to date before the import.
    """
    new = found.client == UNKNOWN
    newcomers, clients = found.cohort if new.all() else found.cohort.of(new), uuids[new]
    # Those whom an import that was since withdrawn had brought before may be assigned or merged.
    noted = union(select(schema.assignments.c.client), select(schema.mergers.c.survivor)).subquery()
    again = load_columns(connection, select(noted.c.client))["client"]
    again = np.concatenate([again[found_in(keys_of(again), keys_of(clients))], uuids[found.changed]])
    if len(again) > FEW:
        summarise(clinic, connection, None)
    else:
        columns = _course_of_care(newcomers) | {"client": clients, "region": found.regions[new]}
        order = np.argsort(clients.view(">u8")[::2].astype(np.uint64))
        insert_columns(connection, caseload, {name: column[order] for name, column in columns.items()})
        if len(again):
            summarise(clinic, connection, [uuid_at(again, row) for row in range(len(again))])
    connection.execute(delete(stale))


def mark_stale(connection: Connection, events: Iterable[Sequence[Any]]) -> None:
    """For rows of the audit log that a merge brings in."""
    action, client = (audit.c.keys().index(name) for name in ("action", "client"))
    causes = (row[:1] for row in events if changes_caseload(row[action], names_client=bool(row[client])))
    insert_rows(connection, stale, ["cause"], causes)


def _course_of_care(cohort: Cohort) -> dict[str, NDArray[Any]]:
    """What any client has, imported or not."""
    clients, table = cohort.clients, cohort.assessments
    first = baselines(cohort, date.today())  # only `pending` depends on the day
    rows, outcomes = first.row, first.outcomes
    rows = rows[(outcomes.outcome[rows] == UNKNOWN) & (table.answered[rows] == cohort.instrument.complete)]
    awaiting, flawed = np.full((2, len(clients)), "NaT", "M8[D]")
    awaiting[table.client[rows]] = np.where(
        np.isnat(table.date[rows]), np.datetime64(UNDATED), table.date[rows]
    )
    for client, found in contradictions(cohort).items():
        flawed[client] = found[0].day
    assessed = latest(len(clients), table.client[table.assessed], table.date[table.assessed])
    best_now = cohort.instrument.at_best(table.score) & (table.date == assessed[table.client])
    return {
        "client_id": clients.client_id,
        "name": clients.name,
        "birth_date": clients.birth_date,
        "search": np.array(list(map(search_key, clients.name, clients.client_id)), object),
        "status": standings(cohort).status,
        "assessed": assessed,
        "at_best": np.bincount(table.client[best_now], minlength=len(clients)) > 0,
        "awaiting": awaiting,
        "flawed": flawed,
    }


def _work(
    connection: Connection, whose: People, history: History, assessed: NDArray[Any]
) -> dict[UUID, dict[str, Any]]:
    """What only those have whom someone has worked on here."""
    work: dict[UUID, dict[str, Any]] = defaultdict(dict)
    for person, clinician in read_assignments(connection, whose).items():
        work[person]["clinician"] = clinician
    referred = live_referrals(connection, whose)
    for person, referrals in referred.items():
        work[person] |= _waiting(referrals)
    query = (
        select(*assessments.c["client", "date"])
        .add_columns(*signatures.c["decision", "review", "positive_voters", "voters"])
        .add_columns(func.coalesce(signatures.c.call, signatures.c.cap).label("likely"))
        .join_from(signatures, assessments, assessments.c.id == signatures.c.assessment)
        .where(
            whose.own(assessments), assessments.c.id.in_(select(signatures.c.assessment)), live(assessments)
        )
    )
    newest = {
        whose.survivor(row.client): row
        for row in connection.execute(query.order_by(*assessments.c["date", "id"]))
    }
    days = dict(zip(history.clients.view("V16").tolist(), assessed.tolist(), strict=True)) if newest else {}
    for person, row in newest.items():
        if days.get(person.bytes) == row.date:  # no imported assessment is later
            work[person] |= _decided(row, referred.get(person, []))
    return work


def _waiting(referrals: list[Referral]) -> dict[str, Any]:
    waiting = [referral.course for referral in referrals if referral.open and referral.course.waiting]
    if not waiting:
        return {}
    sent = [course.sent for course in waiting if course.sent]
    return {
        "estimate": waiting[-1].estimate,  # for a client whose assessments are imported
        "referred": waiting[0].made,
        "urgency": min(URGENCIES.index(course.urgency) for course in waiting),
        "disciplines": " ".join(dict.fromkeys(course.discipline for course in waiting)),
        "sent": max(sent) if len(sent) == len(waiting) else None,
    }


def _decided(signed: Row[Any], referrals: list[Referral]) -> dict[str, Any]:
    """From the latest assessment. A referral, then or since, settles what its decision left open."""
    settled = any(not each.lapsed and each.course.stands_on(signed.date) for each in referrals)
    answered = any(each.course.made >= signed.date for each in referrals)
    review = signed.review or signed.date + REVIEW_AFTER
    return {
        "estimate": signed.positive_voters / signed.voters if signed.voters else None,
        "passed_over": signed.date if signed.likely and signed.decision != "refer" and not settled else None,
        "review": review if signed.decision == "defer" and not answered else None,
    }


def _row(history: History, client: UUID) -> int:
    return int(np.searchsorted(history.clients, np.array(client.bytes, "S16")))
