"""Who a client is, and who made or ended each of their records."""

from core.dates import local_time
from db.records.assessments import Record
from db.records.clients import Client
from db.records.drafts import Decision
from db.records.provenance import Ending, EndingKind, Stamp

DECISIONS: dict[Decision, str] = {"refer": "Refer", "do_not_refer": "Do not refer", "defer": "Defer"}
ENDINGS: dict[EndingKind, str] = {
    "superseded": "Superseded",
    "moved": "Moved to another client",
    "struck_out": "Struck out",
    "withdrawn": "Withdrawn",
    "second_copy": "Second copy",
}


def joined(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def about_client(client: Client) -> str:
    """What tells this client from a namesake."""
    born = f"born {client.birth_date}" if client.birth_date else ""
    return joined(client.client_id if client.name else "", born, client.region)


def by_whom(stamp: Stamp) -> str:
    return f"by {stamp.by}, {local_time(stamp.at)}"


def how_it_ended(ending: Ending) -> str:
    reason = "entered twice, and counted once" if ending.kind == "second_copy" else ending.reason
    event = f"{ENDINGS[ending.kind]} {by_whom(ending.made)}"
    return f"{event}: {reason}" if reason else f"{event}."


def record_state(record: Record) -> str:
    return ENDINGS[record.ending.kind] if record.ending else "Signed" if record.result else "Imported"


def record_provenance(record: Record) -> str:
    if record.result is None:
        return "Imported, and shown with today's estimate."
    signed = f"Signed {by_whom(record.made)}, on version {record.result.cap.version} of the instrument."
    if earlier := record.amends:
        return f"{signed} It amends the record entered {by_whom(earlier.made)}. Reason: {earlier.reason}"
    return signed


def record_warning(record: Record) -> str:
    return f"This record no longer stands. {how_it_ended(record.ending)}" if record.ending else ""
