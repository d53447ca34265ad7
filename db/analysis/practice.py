"""Signed assessments beside what became of their clients, and the referrals that followed."""

from datetime import date
from typing import Any
from uuid import UUID

import numpy as np
from sqlalchemy import Connection, exists, func, select

from core.columns import UNKNOWN
from core.evaluation.practice import Practice, Signed, Uptake
from core.instruments.cap import as_call
from core.progress import Progress, quiet
from core.records.outcomes import derive_outcomes
from core.records.validity import impossible
from db.clinic import Clinic
from db.records.course.history import load_history
from db.records.discharges import episode_ends
from db.records.mergers import people
from db.records.referrals import live_referrals
from db.schema import assessments, clients, live, signatures

_REFERRED = {"refer": True, "do_not_refer": False}
_SIGNED = signatures.join(assessments, assessments.c.id == signatures.c.assessment)
# As in the history, an assessment counts only while its client does.
_COUNTS = (
    live(assessments)
    & live(signatures)
    & exists().where(clients.c.client == assessments.c.client, live(clients))
)


def load_practice(clinic: Clinic, progress: Progress = quiet) -> Practice:
    with clinic.reading("supervisor") as connection:
        return read_practice(clinic, connection, progress)


def read_practice(clinic: Clinic, connection: Connection, progress: Progress) -> Practice:
    history = load_history(clinic, connection, only=select(assessments.c.client).select_from(_SIGNED))
    outcomes = derive_outcomes(history.cohort, date.today())
    outcomes.outcome[impossible(history.cohort)[history.cohort.assessments.client]] = UNKNOWN
    early = (outcomes.outcome != UNKNOWN) & outcomes.pending
    order = np.argsort(history.assessments)

    query = select(*signatures.c["assessment", "cap", "call", "decision"]).select_from(_SIGNED).where(_COUNTS)
    found = Practice()
    with connection.execute(query) as result:
        for batch in result.partitions(5_000):
            ids = np.array([row.assessment.bytes for row in batch], "S16")
            places = order[np.searchsorted(history.assessments, ids, sorter=order)]
            found = found.adding(
                Signed(
                    row.cap,
                    row.call,
                    _REFERRED.get(row.decision),
                    as_call(outcomes.outcome[place]),
                    bool(early[place]),
                )
                for row, place in zip(batch, places, strict=True)
            )
            progress(found.size / len(order))
    return found


def load_uptake(clinic: Clinic, today: date) -> dict[bool, Uptake]:
    """For clients who were ever called positive, from the first time; and for the rest, from their first."""
    positive = func.coalesce(signatures.c.call, signatures.c.cap).label("positive")
    signed = select(*assessments.c["client", "date"], signatures.c.decision, positive)
    signed = signed.select_from(_SIGNED).where(_COUNTS)
    first: dict[UUID, Any] = {}
    with clinic.reading("supervisor") as connection:
        whose = people(connection, signed.with_only_columns(assessments.c.client).correlate(None))
        for row in connection.execute(signed.order_by(positive.desc(), assessments.c.date)):
            first.setdefault(whose.survivor(row.client), row)
        ends = episode_ends(connection, whose)
        referrals = live_referrals(connection, whose)
    groups = {True: Uptake(), False: Uptake()}
    for person, row in first.items():
        courses = [referral.course for referral in referrals.get(person, [])]
        groups[bool(row.positive)].add(
            row.date, courses, ends.get(person, []), today, decided=row.decision == "refer"
        )
    return groups
