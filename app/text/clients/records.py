"""Who a client is, and who made or ended each of their records."""

from collections.abc import Iterable
from uuid import UUID

from app.text.instruments.names import version_of
from app.text.phrases import dotted
from app.text.sexes import SEXES
from core.dates import local_time
from db.records.assessments import Record
from db.records.assignments import Colleague
from db.records.clients import Client
from db.records.discharges import Discharge
from db.records.drafts import Decision, Draft
from db.records.provenance import Cause, Ending, EndingKind, Stamp
from db.records.referrals import Referral
from db.records.timeline import Timeline

DECISIONS: dict[Decision, str] = {"refer": "Refer", "do_not_refer": "Do not refer", "defer": "Defer"}
_CAUSES: dict[Cause | str, str] = {
    "(completed)": "Completed by an import",
    "(withdrawn)": "Import withdrawn",
    "(kept)": "Kept from a withdrawn import",
    "(chosen)": "One version was chosen after a merge",
}
ENDINGS: dict[EndingKind, str] = {
    "superseded": "Superseded",
    "moved": "Moved to another client",
    "struck_out": "Struck out",
    "withdrawn": "Withdrawn",
    "second_copy": "Second copy",
}

MAY_BE_ON_FILE = "This may be a client who is already on file. Open them below, or else press {button} again."
STRIKING_OUT = "It stays on the client's page, marked as made in error, and no longer counts."
MERGING = (
    "They will have one page, one outcome and one vote, and either id will find them. "
    "No record is changed, and Unmerge undoes it."
)
UNMERGING = (
    "That entry becomes a client again, with the records that were made under it. "
    "Any made since the merge stay here, and can be moved."
)
MOVING = (
    "It keeps its author, its time and the result as it was shown, and takes its referral along. "
    "The first client's timeline says that it was moved."
)
YOUR_DRAFT = "Your draft: {progress} answered."
RECORDED = "Recorded {by_whom}."
NO_ASSESSMENTS = "No assessments yet."
NO_SCORE = "No score yet."
NO_ESTIMATE = "No estimate yet."


def about_client(client: Client) -> str:
    """What tells this client from a namesake."""
    return dotted(client.client_id if client.name else "", born(client), client.region)


def born(client: Client) -> str:
    return f"born {client.birth_date}" if client.birth_date else ""


def identified(client: Client) -> str:
    return dotted(client.title, about_client(client))


def about_person(timeline: Timeline) -> str:
    client, others = timeline.client, ", ".join(entry.client.client_id for entry in timeline.merged)
    return dotted(
        about_client(client),
        client.sex and SEXES.get(client.sex, client.sex),
        f"Clinician: {timeline.clinician.name}" if timeline.clinician else "Not assigned",
        others and f"Also entered as {others}",
        "Opted out of being a neighbour" if timeline.opted_out else "",
    )


def merge_doubt(one: Client, other: Client) -> str:
    if one.birth_date and other.birth_date and one.birth_date != other.birth_date:
        return "Their birth dates differ. Make sure before you merge."
    return ""


def clinician_options(colleagues: Iterable[Colleague]) -> dict[UUID | None, str]:
    return {**{each.id: each.name for each in colleagues if each.available}, None: "Not assigned"}


def record_name(record: Record | Discharge | Referral) -> str:
    if isinstance(record, Referral):
        return f"the referral of {record.course.made}"
    if isinstance(record, Discharge):
        return f"the discharge of {record.date}"
    return f"the assessment of {record.date}" if record.date else "the undated assessment"


def decision_of(record: Record) -> str:
    if record.review:
        return f"Defer to {record.review}"
    return DECISIONS[record.decision] if record.decision else ""


def by_whom(stamp: Stamp) -> str:
    return f"by {stamp.by}, {local_time(stamp.at)}"


def how_it_ended(ending: Ending) -> str:
    reason = "entered twice, and counted once" if ending.kind == "second_copy" else _reason(ending.reason)
    event = f"{ENDINGS[ending.kind]} {by_whom(ending.made)}"
    return f"{event}: {reason}" if reason else f"{event}."


def draft_state(draft: Draft) -> str:
    if draft.saved_at is None:
        return "Amendment" if draft.content.amends else "Draft"
    at = f"{draft.saved_at.astimezone():%H:%M}"
    return f"Amendment saved {at}" if draft.content.amends else f"Draft saved {at}"


def record_state(record: Record) -> str:
    return ENDINGS[record.ending.kind] if record.ending else "Signed" if record.result else "Imported"


def record_provenance(record: Record) -> str:
    sentences = ["Imported, and shown with today's estimate."]
    if record.result:
        signer = record.signer or record.made.by
        version = version_of(record.result.cap)
        sentences = [f"Signed by {signer}, {local_time(record.made.at)}, on {version} of the instrument."]
    if record.result and (earlier := record.amends):
        reason = _reason(earlier.reason)
        sentences.append(f"It amends the record entered {by_whom(earlier.made)}. Reason: {reason}")
    if moved := record.moved_here:
        sentences.append(f"Moved here from another client {by_whom(moved.made)}. Reason: {moved.reason}")
    return " ".join(sentences)


def record_warning(record: Record) -> str:
    return f"This record no longer stands. {how_it_ended(record.ending)}" if record.ending else ""


def _reason(stored: str) -> str:
    return _CAUSES.get(stored, stored)
