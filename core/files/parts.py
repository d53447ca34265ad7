"""The columns of a cohort file besides the instrument's items.

A new one is a line in `Part`. It is then matched, read, completed by later files, withdrawn and exported.
If it could name someone, mark it `identifying`, which keeps it out of a de-identified export. A line in
`core.instruments.instrument.Heading` lets an instrument give it another heading.
"""

from enum import Enum, StrEnum, auto
from typing import NamedTuple, Self

from core.columns import Columns
from core.records.cohort import Assessments, Clients, Discharges

_NUMBER = "(id|no|nr|nbr|num|number|nummer|numero)"


class Kind(Enum):
    """How a column's cells are read."""

    ID = auto()
    NAME = auto()
    REGION = auto()
    SEX = auto()
    DATE = auto()
    OUTCOME = auto()
    DISPOSITION = auto()
    AGE = auto()
    TEXT = auto()
    FLAG = auto()


class _Column(NamedTuple):
    heading: str
    kind: Kind
    table: type[Columns] | None = None  # of a cohort, where it is kept
    field: str = ""  # of that table, if it is not named as the heading is
    also: str = ""  # other headings that it is known by
    identifying: bool = False
    likely: str = ""  # a pattern of headings that could be it, and so are asked about if no column is


class Part(StrEnum):
    """In the order of an export, where the items follow the assessment's date."""

    # R on Windows makes ï..client_id of a byte-order mark.
    CLIENT_ID = _Column(
        "client_id",
        Kind.ID,
        Clients,
        also="client number, client no, patient id, patient number, record id, subject id, participant id, "
        "study id, mrn, ï..client_id",
        likely=r"^(?!(row|visit|event|assess|site|region|user|staff))(.* )?(id|identifier|mrn)( no| number)?$"
        r"|^((pat\w*|pt|u?subj\w*|cl\w*|rec\w*|e|p|uu?|person|case|study|enrol)id|hcn|nhi|ssn|urn|pin)$"
        rf"|^({_NUMBER} (de |du )?)?(client|patient|pat|pt|subj(ect)?|participant|person|resident"
        r"|member|chart|case|file|(medical )?record|health card|nhs|dossier)(en)? ?"
        rf"({_NUMBER}|key|code|ref|source value)?$",
    )
    NAME = _Column("name", Kind.NAME, Clients, also="client name", identifying=True)
    BIRTH_DATE = _Column("birth_date", Kind.DATE, Clients, also="date of birth, dob", identifying=True)
    SEX = _Column("sex", Kind.SEX, Clients, also="gender")
    REGION = _Column(
        "region",
        Kind.REGION,
        Assessments,
        also="site, site name, region name, redcap data access group, data access group",
        likely=r"^(\w+ )?(region|site|centre|center|branch|office|agency|clinic|facility|district|zone"
        rf"|lhin|dag|ccac|location|area|team|authority|org unit) ?({_NUMBER}|code|name|label|factor)?$"
        r"|^hospital ?(id|code|name)$",
    )
    ASSESSMENT_DATE = _Column(
        "assessment_date",
        Kind.DATE,
        Assessments,
        "date",
        "date of assessment, visit date",
        likely=r"^(assess|ass?mt|visit|exam|eval|ref|encounter|recorded)\w* ?(\w+ )?"
        r"(date? ?(time)?|dt|on)$"
        r"|^date( of)?( (assess|visit|exam|eval)\w*)?$",
    )
    OUTCOME = _Column("outcome", Kind.OUTCOME, Assessments, likely=r"^(?!.*(date|complete)).*\boutcome")
    DISCHARGE_DATE = _Column(
        "discharge_date",
        Kind.DATE,
        Discharges,
        "date",
        "date of discharge",
        likely=r"^(dis(ch\w*)?|dc|exit) ?(date? ?(time)?|dt|on)$|^date (de )?(disch\w*|conge|sortie)$",
    )
    DISPOSITION = _Column(
        "disposition",
        Kind.DISPOSITION,
        Discharges,
        also="discharge disposition",
        likely=r"^(dis(ch\w*)?|dc|exit) ?(disp\w*|reason|dest\w*|status|type|to)$|^reason for discharge$",
    )
    NOTE = _Column("note", Kind.TEXT, Assessments, also="notes", identifying=True)
    ASSESSOR = _Column("assessor", Kind.NAME, Assessments, also="assessed by, assessor name")
    AGE = _Column("age", Kind.AGE, Assessments, also="age at assessment")
    # Where an export's dates would not tell up to which day a client's records are complete.
    UNTIL = _Column("records_until", Kind.DATE)
    # Tells apart a client's records of one date, where an exported clinic really holds several.
    SAME_DAY = _Column("same_day_record", Kind.TEXT)
    # On an export that would otherwise be tidied as an extract is, say for a note that reads NULL.
    AS_WRITTEN = _Column("as_written", Kind.FLAG)
    # Every row of a synthetic file says so.
    SYNTHETIC = _Column("synthetic", Kind.FLAG)

    def __new__(cls, heading: str, *rest: object) -> Self:
        # The colon keeps it apart from an item of the same name. Clinics store it so, in their Choices.
        part = str.__new__(cls, f":{heading}")
        part._value_ = f":{heading}"
        return part

    def __init__(
        self,
        heading: str,
        kind: Kind,
        table: type[Columns] | None,
        field: str,
        also: str,
        identifying: bool,
        likely: str,
    ) -> None:
        self.heading, self.kind, self.table, self.field = heading, kind, table, field or heading
        self.other_names, self.identifying = also.split(", ") if also else [], identifying
        self.likely = likely


# What a column is read as: a Part, or an item's id.
Target = Part | str
DATES = tuple(part for part in Part if part.kind is Kind.DATE)


def parts_of(table: type[Columns]) -> list[Part]:
    return [part for part in Part if part.table is table]
