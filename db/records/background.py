"""What the form shows of a client's past, beside the assessment in hand."""

from dataclasses import dataclass
from datetime import date
from uuid import UUID

from core.records.episodes import Standing, standings
from db.clinic import Clinic
from db.records.assessments import Record, read_records
from db.records.clients import read_client
from db.records.course.history import load_history
from db.records.referrals import Referral, referrals_of


@dataclass(frozen=True)
class Background:
    standing: Standing
    previous: Record | None  # the latest assessment before this one's day
    amended: Record | None
    referrals: list[Referral]


def read_background(clinic: Clinic, client: UUID, day: date, amends: UUID | None) -> Background:
    with clinic.reading() as connection:
        records = read_records(clinic, connection, read_client(connection, client))
        standing = standings(load_history(clinic, connection, only=[client]).cohort).of(0)
        referrals = referrals_of(connection, client)
    earlier = [r for r in records if not r.ending and r.id != amends and r.date and r.date < day]
    amended = next((record for record in records if record.id == amends), None)
    return Background(standing, earlier[-1] if earlier else None, amended, referrals)
