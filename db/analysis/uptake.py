"""Signed calls beside the referrals that followed them."""

from datetime import date
from typing import Any
from uuid import UUID

from sqlalchemy import exists, func, select

from core.evaluation.uptake import Uptake
from db.clinic import Clinic
from db.records.discharges import episode_ends
from db.records.mergers import people
from db.records.referrals import live_referrals
from db.schema import assessments, clients, live, signatures


def load_uptake(clinic: Clinic, today: date) -> dict[bool, Uptake]:
    """For clients who were ever called positive, from the first time; and for the rest, from their first."""
    positive = func.coalesce(signatures.c.call, signatures.c.cap).label("positive")
    signed = (
        select(*assessments.c["client", "date"], signatures.c.decision, positive)
        .join_from(signatures, assessments, assessments.c.id == signatures.c.assessment)
        .where(live(assessments), live(signatures))
        .where(exists().where(clients.c.client == assessments.c.client, live(clients)))
    )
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
