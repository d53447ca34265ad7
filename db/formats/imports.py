"""What an import added, `imports.summary`, and the choices remembered for the next. Both in JSON."""

from msgspec import field

from db.formats.stored import Format, Stored


class Counts(Stored):
    clients: int
    assessments: int
    discharges: int
    outcomes: int
    present: int
    updated_clients: int
    completed: int = 0
    left_out: int = 0
    followed: int = 0
    erased: int = 0
    gap: int = 0
    outlasting: int = 0


class CodePage(Stored):
    name: str = ""
    accents: str = ""


class Choices(Stored):
    columns: dict[str, str]
    codes: dict[str, dict[str, str]]
    earlier_codes: dict[str, dict[str, str]]
    date_orders: dict[str, str]
    code_page: CodePage = field(default_factory=CodePage)


SUMMARY = Format(Counts)
CHOICES = Format(Choices)
