"""All that is on file about one client."""

from dataclasses import dataclass
from datetime import date
from uuid import UUID

import numpy as np
from sqlalchemy import Connection

from core.records.episodes import Standing, standings
from core.records.outcomes import Outcome, derive_outcomes, outcome_of
from core.records.validity import Contradiction, contradictions
from db.clinic import Clinic
from db.records.assessments import Record, read_records
from db.records.assignments import Colleague, clinician_of
from db.records.clients import Client, read_client
from db.records.corrections import MergedEntry, merged_entries
from db.records.course.given_outcomes import GivenOutcome, read_given_outcomes
from db.records.course.history import load_history, uuid_at
from db.records.course.validity import standing_of
from db.records.discharges import Discharge, read_discharges
from db.records.drafts import Draft, read_drafts
from db.records.referrals import Referral, referrals_of


@dataclass(frozen=True)
class Timeline:
    client: Client
    records: list[Record]  # oldest first
    discharges: list[Discharge]
    drafts: list[Draft]  # this user's
    outcomes: dict[UUID, Outcome]  # of each live record; none while the history needs correction
    given: list[GivenOutcome]  # by hand
    standing: Standing
    contradictions: list[Contradiction]
    referrals: list[Referral]
    clinician: Colleague | None
    merged: list[MergedEntry]  # the person's other entries
    opted_out: bool  # of being anyone's neighbour

    @property
    def live_records(self) -> list[Record]:
        return [record for record in self.records if record.ending is None]

    def previous(self, record: Record) -> Record | None:
        """The latest live assessment before this one's day."""
        earlier = [r for r in self.live_records if r.date and record.date and r.date < record.date]
        return earlier[-1] if earlier else None

    def next_draft(self) -> Draft:
        """The assessment that this user has begun, or else a new one."""
        return next((draft for draft in self.drafts if not draft.content.amends), Draft(self.client))


def view_client(clinic: Clinic, client_id: UUID, today: date) -> Timeline:
    with clinic.changing("client_viewed", client=client_id) as change:
        return read_timeline(clinic, change.connection, client_id, today)


def read_timeline(clinic: Clinic, connection: Connection, client_id: UUID, today: date) -> Timeline:
    """The caller has logged why."""
    client = read_client(connection, client_id)
    history = load_history(clinic, connection, only=[client.id])
    cohort, derived = history.cohort, derive_outcomes(history.cohort, today)
    wrong = contradictions(cohort).get(0, [])
    return Timeline(
        client=client,
        records=read_records(clinic, connection, client),
        discharges=read_discharges(connection, client),
        drafts=read_drafts(clinic, connection, client.id),
        outcomes={
            uuid_at(history.assessments, row): outcome_of(cohort, derived, row, today)
            for row in range(len(derived))
            if not wrong
        },
        given=read_given_outcomes(connection, client.id),
        standing=standings(cohort).of(0),
        contradictions=wrong,
        referrals=referrals_of(connection, client.id),
        clinician=clinician_of(connection, client.id),
        merged=merged_entries(connection, client),
        opted_out=bool(np.any(cohort.opted_out)),
    )


@dataclass(frozen=True)
class Background:
    """What the form shows of a client's past, beside the assessment in hand."""

    standing: Standing
    previous: Record | None  # the latest assessment before this one's day
    amended: Record | None
    referrals: list[Referral]


def read_background(clinic: Clinic, client: UUID, day: date, amends: UUID | None) -> Background:
    with clinic.reading() as connection:
        records = read_records(clinic, connection, read_client(connection, client))
        standing = standing_of(clinic, connection, client)
        referrals = referrals_of(connection, client)
    earlier = [r for r in records if not r.ending and r.id != amends and r.date and r.date < day]
    amended = next((record for record in records if record.id == amends), None)
    return Background(standing, earlier[-1] if earlier else None, amended, referrals)
