"""Outcomes entered by hand, where the instrument has no follow-up window to derive them from."""

from dataclasses import dataclass
from datetime import date
from uuid import UUID

import numpy as np
from sqlalchemy import Connection, select

from core.columns import UNKNOWN, Arrays, Bits, Dates, Ints
from core.errors import UserError
from core.records.matching.hashing import day_hashes
from db.clinic import Change, Clinic
from db.records.mergers import people
from db.records.provenance import Stamp, as_stamp, with_stamp
from db.schema import assessments, audit, given_outcomes, live

Place = tuple[UUID, date | None]  # an assessment's client and date


@dataclass(frozen=True)
class GivenOutcome:
    date: date | None  # of the assessment
    positive: bool
    reason: str
    made: Stamp


def give_outcome(clinic: Clinic, assessment: UUID, positive: bool | None, reason: str) -> None:
    """It supersedes any given before. None takes that back, and leaves the outcome unknown."""
    if clinic.instrument.outcome.follow_up:
        raise UserError("This instrument derives its outcomes. Record the reassessment or the discharge.")
    if not (reason := reason.strip()):
        raise UserError("Say how the outcome is known, or why it changes.")
    with clinic.writing() as connection:
        query = select(*assessments.c["client", "date", "outcome"]).filter_by(id=assessment)
        record = connection.execute(query.where(live(assessments))).first()
        if record is None:
            raise UserError("This assessment no longer stands. Open the client again to see why.")
        if record.outcome != UNKNOWN:
            raise UserError("An imported file gave this outcome. To change it, withdraw that import.")
        change, new = clinic.log(connection, "outcome_given", client=record.client), None
        earlier = _standing(connection, record.client, record.date)
        if positive is not None:
            new = change.add(
                given_outcomes, **record._asdict() | {"outcome": int(positive), "reason": reason}
            )
        for old in earlier:
            change.retire(old, successor=new, reason=reason)


def carry_outcome(change: Change, old: Place, new: Place) -> None:
    """An assessment that is amended to another date, or moved to another client, takes its outcome along."""
    for given in _standing(change.connection, *old) if old != new else ():
        said = change.connection.execute(select(*given_outcomes.c["outcome", "reason"]).filter_by(id=given))
        copy = change.add(given_outcomes, client=new[0], date=new[1], **said.one()._asdict())
        change.retire(given, successor=copy)


def read_given_outcomes(connection: Connection, client: UUID) -> list[GivenOutcome]:
    query = with_stamp(given_outcomes).where(
        people(connection, [client]).own(given_outcomes), live(given_outcomes)
    )
    rows = connection.execute(query.order_by(audit.c.at))
    return [GivenOutcome(row.date, bool(row.outcome), row.reason, as_stamp(row)) for row in rows]


def fill_in(outcome: Ints, client: Bits | Ints, day: Dates, given: Arrays) -> None:
    """Set those that `given`, rows of this table, has. Where two workstations disagree it stays unknown."""
    if len(given["client"]):
        ours, theirs = day_hashes(client, day), day_hashes(given["client"], given["date"])
        negative, positive = (np.isin(ours, theirs[given["outcome"] == side]) for side in (0, 1))
        rows = (negative != positive) & (outcome == UNKNOWN)
        outcome[rows] = positive[rows]


def _standing(connection: Connection, client: UUID, day: date | None) -> list[UUID]:
    query = select(given_outcomes.c.id).filter_by(client=client, date=day).where(live(given_outcomes))
    return list(connection.scalars(query))
