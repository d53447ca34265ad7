"""Referrals. Each step adds a version, which supersedes the one before."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import date
from typing import Any
from uuid import UUID, uuid4, uuid5

from sqlalchemy import Connection, Row, Select, select

from core.errors import UserError
from core.records.episodes import Standing, Status
from core.records.referrals import Course
from db.clinic import Change, Clinic
from db.records.clients import read_client
from db.records.course.validity import standing_of
from db.records.discharges import episode_ends
from db.records.mergers import People, people
from db.records.provenance import Ending, Stamp, as_stamp, read_endings, with_stamp
from db.schema import assessments, audit, live, referrals, retirements, signatures


@dataclass(frozen=True)
class Referral:
    id: UUID  # the same for good
    entry: UUID  # the client's UUID as stored, which may since have been merged
    assessment: UUID | None  # whose decision made it
    course: Course
    versions: tuple[UUID, ...]  # more than one where two workstations have changed it
    made: Stamp  # its latest change
    ending: Ending | None
    lapsed: bool  # the client's episode ended while it was open

    @property
    def open(self) -> bool:
        return not (self.ending or self.lapsed or self.course.closed)


def make_referral(clinic: Clinic, client: UUID, course: Course) -> None:
    """One that no decision on the form has made."""
    with clinic.changing("referral_made", client=client) as change:
        connection = change.connection
        if _checked(clinic, connection, client, course).status >= Status.DISCHARGED:
            raise UserError("This client is no longer on service. An assessment readmits them.")
        if any(_covers(held, course) for held in referrals_of(connection, client)):
            raise UserError("The client already has an open referral that covers this. Update that one.")
        change.add(referrals, client=client, referral=uuid4(), **asdict(course))


def update_referral(clinic: Clinic, referral: Referral, course: Course) -> None:
    with clinic.changing("referral_updated", client=referral.entry) as change:
        _checked(clinic, change.connection, referral.entry, course)
        _supersede(change, referral, replace(referral, course=course))


def strike_out_referral(clinic: Clinic, referral: Referral, reason: str) -> None:
    with clinic.changing("referral_struck_out", client=referral.entry) as change:
        _strike_out(change, referral, reason)


def follow_decision(
    change: Change,
    client: UUID,
    *,
    replaced: UUID | None,
    assessment: UUID | None,
    wanted: Course | None,
    reason: str = "",
) -> None:
    """Keep referrals in step with an assessment that is signed, or that `replaced` another or was struck out.

    `wanted` is what a decision to refer asks for. A referral that has been acted on stands whatever becomes
    of its assessment, since it did happen.
    """
    held = [each for each in referrals_of(change.connection, client) if not each.ending]
    own = next((each for each in held if replaced and each.assessment == replaced), None)
    if own is None:
        if replaced and change.connection.scalar(
            select(signatures.c.id).filter_by(assessment=replaced, decision="refer")
        ):
            return  # an amendment that keeps the decision asks for nothing new
        covering = next((each for each in held if wanted and _covers(each, wanted)), None)
        if wanted and covering:
            if (sharper := covering.course.confirmed_by(wanted)) != covering.course:
                _supersede(change, covering, replace(covering, course=sharper))
        elif wanted:
            change.add(referrals, client=client, referral=assessment, assessment=assessment, **asdict(wanted))
    elif own.course.step != "made" or (wanted and wanted.made == own.course.made):
        follow_assessments(change)
    elif wanted:
        redated = replace(own.course, made=wanted.made)
        _supersede(change, own, replace(own, assessment=assessment, course=redated))
    else:
        _strike_out(change, own, reason)


def strike_out_unsent(change: Change, rejected: Collection[UUID], reason: str) -> None:
    """Those that rival versions of an assessment made, when another version is chosen."""
    query = select(referrals).where(referrals.c.assessment.in_(rejected), live(referrals))
    for row in change.connection.execute(query).all():
        if not (row.sent or row.started or row.declined):
            change.retire(row.id, reason=reason)


def follow_assessments(change: Change) -> set[UUID]:
    """Join each referral to what its assessment has become, here or elsewhere. Returns whom that concerns.

    The copy keeps its time, so that it never outweighs a real change that another workstation has made.
    """
    connection, concerned = change.connection, set[UUID]()
    superseded = select(retirements.c.record).where(retirements.c.successor.is_not(None))
    behind = select(referrals).where(referrals.c.assessment.in_(superseded), live(referrals))
    for row in connection.execute(behind).all():
        last = assessments.c.id.in_(_last_versions(connection, row.assessment))
        found = connection.execute(select(*assessments.c["id", "client"]).where(last)).all()
        if len(found) == 1:  # rivals wait for a supervisor's choice
            ((assessment, client),) = found
            copy = uuid5(row.id, assessment.hex)  # the same on every workstation
            change.retire(row.id, successor=copy)
            change.add(referrals, **row._asdict() | {"id": copy, "assessment": assessment, "client": client})
            concerned |= {row.client, client}
    return concerned


def _last_versions(connection: Connection, record: UUID) -> set[UUID]:
    later = set(connection.scalars(select(retirements.c.successor).filter_by(record=record))) - {None}
    return {last for each in later for last in _last_versions(connection, each)} or {record}


def _supersede(change: Change, old: Referral, new: Referral) -> None:
    links = {"client": new.entry, "referral": new.id, "assessment": new.assessment}
    version = change.add(referrals, **links, **asdict(new.course))
    for each in old.versions:
        change.retire(each, successor=version)


def referrals_of(connection: Connection, client: UUID) -> list[Referral]:
    """One person's, oldest first, with those that were struck out."""
    person = people(connection, [client])
    standing = live_referrals(connection, person).get(person.survivor(client), [])
    rows = connection.execute(_versions(person)).all()
    endings = read_endings(connection, rows)
    struck_out = {
        row.referral: replace(_referral([row], None), ending=ending)
        for row in rows
        if (ending := endings.get(row.id)) and ending.kind == "struck_out"
    }
    found = struck_out | {referral.id: referral for referral in standing}
    return sorted(found.values(), key=lambda referral: (referral.course.made, referral.made.at))


def live_referrals(connection: Connection, whose: People) -> dict[UUID, list[Referral]]:
    """By the entry that stands for each person, oldest first."""
    versions = defaultdict(list)
    for row in connection.execute(_versions(whose).where(live(referrals))):
        versions[whose.survivor(row.client), row.referral].append(row)
    referred = People(select(referrals.c.client).where(whose.own(referrals)), whose.survivors)
    left = {person: days[-1] for person, days in episode_ends(connection, referred).items()}
    found = defaultdict(list)
    for (person, _), rows in versions.items():
        found[person].append(_referral(rows, left.get(person)))
    return {person: sorted(each, key=lambda referral: referral.course.made) for person, each in found.items()}


def _versions(whose: People) -> Select[Any]:
    return with_stamp(referrals).where(whose.own(referrals)).order_by(audit.c.at, referrals.c.id)


def _referral(versions: Sequence[Row[Any]], discharged: date | None) -> Referral:
    """Of versions from two workstations the later counts, but no step that either recorded is lost."""
    names = [field.name for field in fields(Course)]
    course = Course(
        **{name: value for row in versions for name in names if (value := getattr(row, name)) is not None}
    )
    lapsed = not course.closed and discharged is not None and discharged >= course.made
    last, ids = versions[-1], tuple(row.id for row in versions)
    return Referral(last.referral, last.client, last.assessment, course, ids, as_stamp(last), None, lapsed)


def _covers(held: Referral, wanted: Course) -> bool:
    """A reassessment that confirms a referral must not put the client on the waiting list twice."""
    undecided = "undecided" in (wanted.discipline, held.course.discipline)
    return held.open and (undecided or held.course.discipline == wanted.discipline)


def _strike_out(change: Change, referral: Referral, reason: str) -> None:
    for version in referral.versions:
        change.retire(version, reason=reason)


def _checked(clinic: Clinic, connection: Connection, client: UUID, course: Course) -> Standing:
    course.check()
    born = read_client(connection, client).birth_date
    standing = standing_of(clinic, connection, client)
    if born and course.made < born:
        raise UserError(f"{course.made} is before the client was born.")
    if standing.status is Status.DECEASED and standing.since and max(course.steps.values()) > standing.since:
        raise UserError(f"This client died on {standing.since}. Check the client and the dates.")
    return standing
