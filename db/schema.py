"""The tables.

Records are only ever added, until their client is erased. Each has a UUID and names the audit event that made
it, which says who and when. To correct one, add its successor and a retirement. Two clinics therefore merge
by a union of rows.
"""

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any
from uuid import UUID

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Date,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    FromClause,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    SmallInteger,
    Table,
    Text,
    TypeDecorator,
    case,
    exists,
    literal,
)


class Id(TypeDecorator[UUID]):
    """A UUID as 16 bytes, on every database."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: UUID | None, dialect: Dialect) -> bytes | None:
        return None if value is None else value.bytes

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> UUID | None:
        return None if value is None else UUID(bytes=bytes(value))


class Moment(TypeDecorator[datetime]):
    """An aware time, stored as UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Label(Text):
    """Text with few distinct values, such as a region. Loaded in bulk, each is held once."""


class Codes(Text):
    """An assessment's joined answers. Loaded in bulk, they are bytes."""


metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_name)s"})


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _records(name: str, *columns: Column[Any]) -> Table:
    event = Column("event", Id, ForeignKey("audit.id"), nullable=False)
    return Table(name, metadata, Column("id", Id, primary_key=True), event, *columns)


# One row.
clinic = Table(
    "clinic",
    metadata,
    Column("id", Id, primary_key=True),
    _required("name", Text),
    _required("instrument", Text),  # the TOML of the version in force
    _required("synthetic", Boolean),
)

users = Table(
    "users",
    metadata,
    Column("id", Id, primary_key=True),
    _required("clinic", Id),  # where the account lives; a merge brings others in as names only
    _required("name", Text),
    _required("role", Text),
    _required("disabled", Boolean),
    _required("full_name", Text, server_default=""),  # these two go on what they sign
    _required("designation", Text, server_default=""),
)

# The clinic's key, wrapped under each password in force. The key file beside the database is a copy.
keys = Table("keys", metadata, Column("owner", Id, primary_key=True), _required("slot", Text))

settings = Table("settings", metadata, Column("key", Text, primary_key=True), _required("value", Text))

audit = Table(
    "audit",
    metadata,
    Column("id", Id, primary_key=True),
    _required("clinic", Id),
    _required("at", Moment, index=True),
    Column("user", Id, ForeignKey("users.id"), nullable=False),
    _required("action", Text, index=True),
    Column("client", Id),
    _required("detail", Text),  # these two hold a `db.formats.details.Detail`
    _required("facts", Text, server_default=""),
)

# `record` is a record's id, or an event's id to retire all that the event made (a withdrawn import).
retirements = _records(
    "retirements",
    _required("record", Id, index=True),
    Column("successor", Id, index=True),
    _required("reason", Text),  # as typed, or a `db.records.provenance.Cause`
)

# One row for each version of a client's details; `client` is the same in all of them.
clients = _records(
    "clients",
    _required("client", Id, index=True),
    _required("client_id", Text),
    _required("name", Text),
    Column("birth_date", Date),
    _required("sex", Label),
    _required("region", Label),
    _required("search", Text),  # `core.records.matching.identity.search_text`
)

# Only the raw answers are stored. These follow from them, by the instrument in force, as a history loads.
DERIVED = ("present", "answered", "score")
assessments = _records(
    "assessments",
    _required("client", Id, index=True),
    Column("date", Date),
    _required("region", Label),
    _required("answers", Codes),
    _required("outcome", SmallInteger),  # given outright: 1 or 0; otherwise −1
    _required("note", Text),
    _required("assessor", Label, server_default=""),  # as a file named them; a signature names its own
    _required("age", SmallInteger, server_default="-1"),  # as a file stated it
)

# Entered by hand for the client's assessment of that date, so that it outlasts an amendment or a merge.
given_outcomes = _records(
    "given_outcomes",
    _required("client", Id, index=True),
    Column("date", Date),
    _required("outcome", SmallInteger),
    _required("reason", Text),
)

# An assessment signed here has one; an imported one has none.
signatures = _records(
    "signatures",
    _required("assessment", Id, index=True),
    _required("decision", Text),  # refer, do_not_refer or defer
    _required("cap", Boolean),
    Column("call", Boolean),  # of the similar clients; null where there was no estimate
    Column("positive_voters", Integer),
    Column("voters", Integer),
    Column("reference", Id),
    _required("shown", Text),  # the whole result as shown, in JSON
    _required("signer", Text, server_default=""),  # their full name and designation at the time
    Column("review", Date),  # of a deferral
)

discharges = _records(
    "discharges",
    _required("client", Id, index=True),
    _required("date", Date),
    _required("disposition", Label),
)

# One row for each version of a referral; `referral` is the same in all of them.
referrals = _records(
    "referrals",
    _required("client", Id, index=True),
    _required("referral", Id),
    Column("assessment", Id),  # whose decision made it
    _required("discipline", Text),
    _required("urgency", Text),
    Column("estimate", Float),
    _required("made", Date),
    *(Column(step, Date) for step in ("sent", "started", "ended", "declined")),
)

assignments = _records("assignments", _required("client", Id, index=True), Column("clinician", Id))

# `client` is the same person as `survivor`, and goes by the survivor's details.
mergers = _records("mergers", _required("client", Id), _required("survivor", Id))

# The client does not want to be anyone's neighbour.
opt_outs = _records("opt_outs", _required("client", Id))

# All that is left of erased clients; see `db.erased`.
erasures = _records("erasures", _required("traces", LargeBinary))

# `marks` are the hashes of all that the file said; see `db.formats.imports`.
imports = _records(
    "imports", _required("file_name", Text), _required("summary", Text), Column("marks", LargeBinary)
)

# The day on which an import's file ended, and the sorted keys of the clients whom that holds for.
extracts = _records("extracts", _required("until", Date), _required("clients", LargeBinary))

# Each correction of the instrument, as the TOML on either side of it.
instrument_versions = _records(
    "instrument_versions", _required("old_toml", Text), _required("new_toml", Text)
)

runs = _records("runs", _required("body", LargeBinary))

reference_sets = _records(
    "reference_sets",
    _required("number", Integer),
    Column("run", Id),
    _required("head", Text),  # all but the cases, in JSON
    _required("cases", LargeBinary),
    _required("instrument", Text, server_default=""),  # the TOML of the version that read its cases
)

# The form uses the reference of this clinic's highest `sequence`.
publications = _records(
    "publications",
    _required("clinic", Id),
    _required("sequence", Integer),
    _required("reference", Id),
)

scenarios = _records("scenarios", _required("name", Text), _required("body", Text))

# The only client data that changes in place. `revision` guards against two windows on one draft.
drafts = Table(
    "drafts",
    metadata,
    Column("id", Id, primary_key=True),
    Column("client", Id),  # a form can be begun before its client is chosen
    Column("user", Id, ForeignKey("users.id"), nullable=False),
    _required("revision", Integer),
    _required("saved_at", Moment),
    _required("body", Text),
)

# Records that merging brought in more than once. It is worked out afresh from the other tables.
duplicates = Table(
    "duplicates", metadata, Column("record", Id, primary_key=True), _required("original", Id, index=True)
)

# One row for each person, worked out from the other tables by `db.caseload.summary`.
caseload = Table(
    "caseload",
    metadata,
    _required("client", Id, index=True),
    _required("client_id", Text),
    _required("name", Text),
    Column("birth_date", Date),
    _required("region", Text),
    _required("search", Text),  # `core.records.matching.identity.search_key` of each of their entries
    _required("status", SmallInteger),
    Column("assessed", Date),  # the latest time
    _required("at_best", Boolean),  # whether they then had nothing to regain
    Column("awaiting", Date),  # the day of their baseline, while its outcome is unknown
    Column("flawed", Date),  # the day of the first record that cannot be
    Column("clinician", Id),
    Column("estimate", Float),  # these three are of the latest assessment, if it was signed here
    Column("passed_over", Date),  # its day, if it was called positive and led to no referral
    Column("review", Date),
    Column("referred", Date),  # these four are of the referrals that wait: the oldest one's day,
    Column("urgency", SmallInteger),  # the most pressing one's place in URGENCIES,
    Column("disciplines", Text),  # their codes, with spaces between,
    Column("sent", Date),  # and the day by which all had been sent
    PrimaryKeyConstraint("status", "client"),  # so that those on service, whom most lists read, lie together
    sqlite_with_rowid=False,
)
# The lists that take in former clients would otherwise read, and decrypt, the whole table.
for _day in caseload.c["awaiting", "flawed"]:
    _given = _day.is_not(None)
    Index(
        f"caseload_by_{_day.name}",
        _day,
        *caseload.c["clinician", "region"],
        sqlite_where=_given,  # on the server too, but to say so here would load its dialect at every launch
    )

# The audit events that `caseload` has yet to take in.
stale = Table("caseload_stale", metadata, Column("cause", Id, primary_key=True))

APPEND_ONLY = (audit, *(table for table in metadata.tables.values() if "event" in table.c))
OF_CLIENTS = tuple(table for table in APPEND_ONLY if "client" in table.c and table is not audit)


def believed_time() -> ColumnElement[datetime]:
    """An event's time, for comparing. One in the future came from a wrong clock, and counts as long ago."""
    tomorrow, long_ago = datetime.now(UTC) + timedelta(days=1), datetime.fromtimestamp(0, UTC)
    return case((audit.c.at < tomorrow, audit.c.at), else_=literal(long_ago, Moment))


@lru_cache(maxsize=64)  # building it is half of the work of reading one client
def live(table: FromClause) -> ColumnElement[bool]:
    """The condition that a record has not been superseded, struck out or withdrawn, and repeats no other."""
    retired, repeated = retirements.alias().c.record, duplicates.alias().c.record
    return (
        ~exists().where(retired == table.c.id)
        & ~exists().where(retired == table.c.event)
        & ~exists().where(repeated == table.c.id)
    )
