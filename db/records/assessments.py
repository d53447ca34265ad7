"""Signed and imported assessments. None ever changes: it is superseded or struck out."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any
from uuid import UUID

import msgspec
from sqlalchemy import Connection, select

from core.columns import UNKNOWN
from core.dates import parse_coming_date, parse_past_date
from core.errors import UserError
from core.instruments.answers import join, score, split, unanswered
from core.numbers import counted
from core.prediction.result import Result
from core.records.cohort import age_at
from core.records.referrals import REVIEW_AFTER, Course
from db import schema
from db.access.signatures import read_signature, signer
from db.actions import Action
from db.clinic import Change, ChangedElsewhereError, Clinic
from db.formats.results import RESULT
from db.instruments import check_in_force
from db.records.assignments import assign, clinician_of
from db.records.clients import Client, read_client
from db.records.course.given_outcomes import carry_outcome
from db.records.course.validity import kept_possible, standing_of
from db.records.drafts import Content, Decision, Draft, read_drafts, remove_draft
from db.records.mergers import people
from db.records.provenance import Ending, Stamp, as_stamp, read_arrivals, read_endings, with_stamp
from db.records.referrals import follow_decision
from db.schema import assessments, signatures


@dataclass(frozen=True)
class Amended:
    """The record that another superseded, and why."""

    made: Stamp
    reason: str
    content: Content


@dataclass(frozen=True)
class Record:
    id: UUID
    client: Client
    review: date | None  # of a deferral
    date: date | None
    region: str
    answers: dict[str, str]
    score: int | None
    note: str
    decision: Decision | None  # an imported assessment has neither this
    result: Result | None  # nor this
    made: Stamp
    ending: Ending | None
    amends: Amended | None = None
    moved_here: Ending | None = None  # how it left the client for whom it was entered
    signer: str = ""  # their full name and designation
    stated_age: int | None = None  # by the file that it came from

    @property
    def age(self) -> int | None:
        return age_at(self.date, self.client.birth_date) if self.stated_age is None else self.stated_age

    @property
    def content(self) -> Content:
        day, review = str(self.date or ""), str(self.review or "")
        return Content(date=day, answers=self.answers, decision=self.decision, note=self.note, review=review)


def check_signable(clinic: Clinic, draft: Draft) -> tuple[Client, date]:
    """The draft's client and date, or else a UserError that says what it still lacks."""
    content = draft.content
    if left := len(unanswered(clinic.instrument, content.answers)):
        raise UserError(f"Signing needs every item: {counted(left, 'is', 'are')} unanswered.")
    if content.decision is None:
        raise UserError("Signing needs your own decision: refer, do not refer or defer.")
    if draft.client is None:
        raise UserError("Choose the client before signing.")
    if content.amends and not content.reason.strip():
        raise UserError("An amendment needs a reason.")
    day = parse_past_date(content.date)
    review_day(content, day)
    return draft.client, day


def review_day(content: Content, assessed: date) -> date | None:
    if content.decision != "defer":
        return None
    review = parse_coming_date(content.review) if content.review.strip() else assessed + REVIEW_AFTER
    if review <= assessed:
        raise UserError("The review must come after the assessment.")
    return review


def sign(clinic: Clinic, draft: Draft, shown: Result) -> Record:
    """Turn the draft into a record, with the result exactly as it was shown."""
    (client, day), content = check_signable(clinic, draft), draft.content
    if shown.answers != content.answers:
        raise UserError("The result on the screen is not that of these answers. Nothing was signed.")
    action: Action = "assessment_amended" if content.amends else "assessment_signed"
    with clinic.changing(action, client=client.id) as change:
        check_in_force(clinic, change.connection)
        client = read_client(change.connection, client.id)
        # The record takes the draft's id, so that no retry or second window can sign it twice.
        if change.connection.scalar(select(assessments.c.id).filter_by(id=draft.id)):
            raise ChangedElsewhereError("This draft is already signed. It is on the client's page.")
        with kept_possible(clinic, change, client.id):
            kept = _supersede(change, content.amends, draft, day) if content.amends else {}
            if is_assessed_on(change.connection, client.id, day):
                raise UserError(
                    f"This client already has an assessment dated {day}. Amend that one, or change the date."
                )
            values = {"client": client.id, "region": client.region, "outcome": UNKNOWN} | kept
            answers = join(clinic.instrument, content.answers)
            change.add(assessments, id=draft.id, date=day, answers=answers, note=content.note, **values)
        signed_as = signer(clinic, read_signature(clinic, change.connection))
        review = review_day(content, day)
        add_signature(change, draft.id, content.decision, shown, signer=signed_as, review=review)
        _act_on_decision(change, draft, client, day, shown)
        if not content.amends:
            _take_on(clinic, change, client, day)
        remove_draft(clinic, change.connection, draft)
        return _read_record(clinic, change.connection, client, draft.id)


def add_signature(
    change: Change,
    assessment: UUID,
    decision: Decision | None,
    shown: Result,
    *,
    signer: str = "",
    review: date | None = None,
) -> None:
    similar = shown.similar
    change.add(
        signatures,
        assessment=assessment,
        decision=decision,
        cap=shown.cap.fires,
        call=similar and similar.call,
        positive_voters=similar and similar.positive,
        voters=similar and similar.voters,
        reference=similar and similar.basis.reference,
        shown=RESULT.to_json(shown),
        signer=signer,
        review=review,
    )


def reread(clinic: Clinic, record: Record, action: Action = "client_viewed") -> Record:
    """The record as it stands now. `action` tells the audit log what it was read for."""
    with clinic.changing(action, client=record.client.id) as change:
        client = read_client(change.connection, record.client.id)
        return _read_record(clinic, change.connection, client, record.id)


def amendment_of(clinic: Clinic, record: Record) -> Draft:
    """The amendment that this user has begun, or else a new one."""
    with clinic.reading() as connection:
        drafts = read_drafts(clinic, connection, record.client.id)
    new = Draft(record.client, msgspec.structs.replace(record.content, amends=record.id))
    return next((draft for draft in drafts if draft.content.amends == record.id), new)


def strike_out(clinic: Clinic, record: Record, reason: str) -> None:
    with clinic.changing("assessment_struck_out", client=record.client.id) as change:
        change.retire(record.id, reason=reason)
        follow_decision(
            change, record.client.id, replaced=record.id, assessment=None, wanted=None, reason=reason
        )


def read_records(clinic: Clinic, connection: Connection, client: Client) -> list[Record]:
    """All of a client's assessments, superseded and struck-out ones too, oldest first."""
    query = with_stamp(assessments).add_columns(*signatures.c["decision", "shown", "signer", "review"])
    query = query.outerjoin(signatures, signatures.c.assessment == assessments.c.id)
    rows = connection.execute(query.where(people(connection, [client.id]).own(assessments))).all()
    endings = read_endings(connection, rows)
    arrivals = read_arrivals(connection, rows)
    records = [
        Record(
            id=row.id,
            client=client,
            date=row.date,
            region=row.region,
            answers=split(clinic.instrument, row.answers),
            score=score(clinic.instrument, split(clinic.instrument, row.answers)),
            note=row.note,
            decision=row.decision,
            result=row.shown and RESULT.from_json(row.shown, Result),
            made=as_stamp(row),
            ending=endings.get(row.id),
            moved_here=arrivals.get(row.id),
            signer=row.signer or "",
            review=row.review,
            stated_age=None if row.age == UNKNOWN else row.age,
        )
        for row in rows
    ]
    amended = {r.ending.successor: Amended(r.made, r.ending.reason, r.content) for r in records if r.ending}
    records = [replace(record, amends=amended.get(record.id)) for record in records]
    # A version that was chosen after a merge has the stamp of the one that it replaces.
    return sorted(records, key=lambda each: (each.date or date.min, each.made.at, not each.ending))


def is_assessed_on(connection: Connection, client: UUID, day: date) -> bool:
    theirs = select(assessments.c.id).where(people(connection, [client]).own(assessments))
    return connection.scalar(theirs.filter_by(date=day).where(schema.live(assessments))) is not None


def _read_record(clinic: Clinic, connection: Connection, client: Client, record: UUID) -> Record:
    if found := next((each for each in read_records(clinic, connection, client) if each.id == record), None):
        return found
    raise ChangedElsewhereError(
        "This record has gone back to another client, who was unmerged from this one."
    )


def _act_on_decision(change: Change, draft: Draft, client: Client, day: date, shown: Result) -> None:
    content, wanted = draft.content, None
    if content.decision == "refer":
        estimate = float(shown.similar.share) if shown.similar else None
        wanted = Course(discipline=content.discipline, urgency=content.urgency, estimate=estimate, made=day)
    follow_decision(
        change,
        client.id,
        replaced=content.amends,
        assessment=draft.id,
        wanted=wanted,
        reason=content.reason.strip(),
    )


def _take_on(clinic: Clinic, change: Change, client: Client, day: date) -> None:
    """A client who has no clinician, or whom this assessment readmits, goes on the signer's caseload."""
    standing = standing_of(clinic, change.connection, client.id)
    if (standing.readmitted and standing.since == day) or not clinician_of(change.connection, client.id):
        assign(change, client.id, clinic.user.id)


def _supersede(change: Change, record: UUID, draft: Draft, day: date) -> dict[str, Any]:
    """Returns what the amendment keeps of the record."""
    change.retire(record, successor=draft.id, reason=draft.content.reason.strip())
    old = change.connection.execute(select(assessments).filter_by(id=record)).one()
    carry_outcome(change, (old.client, old.date), (old.client, day))
    return {"client": old.client, "region": old.region, "outcome": old.outcome, "age": old.age}
