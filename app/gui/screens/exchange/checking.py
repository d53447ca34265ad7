"""All that the import dialog shows about a file, worked out away from the window."""

from dataclasses import dataclass
from pathlib import Path

from core.files.choices import Choices
from core.files.headings import Headings
from core.files.import_plan import ImportCounts
from core.files.matching import Matched, match_columns
from core.files.notes import incomplete, row_notes
from core.files.overview import FileColumn, overview
from core.files.reading import Reading, read_rows
from core.files.tables.grid import Grid, read_grid
from core.numbers import counted
from core.progress import Progress, part
from db.clinic import Clinic
from db.transfer.imports import check_kind, preview_import, remembered_choices


@dataclass(frozen=True, eq=False)
class Outlook:
    """What importing would do."""

    reading: Reading
    tally: ImportCounts
    incomplete: int
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Checked:
    matched: Matched
    choices: Choices
    columns: list[FileColumn]
    outlook: Outlook | None  # None while a question is open

    @property
    def clean(self) -> bool:
        return self.outlook is not None and not self.outlook.reading.problems and self.outlook.reading.has_ids

    @property
    def verdict(self) -> str:
        """What is left to settle, or else what importing would do."""
        if self.outlook is None:
            questions = [question.text for question in self.matched.questions]
            more = [f"And {len(questions) - 2} more, marked below."] if len(questions) > 3 else questions[2:]
            return "\n".join(questions[:2] + more)
        reading, adds = self.outlook.reading, f"add {self.outlook.tally or 'nothing new'}"
        text = f"Importing will {adds}."
        if reading.problems:
            wrong = counted(reading.problems.wrong_rows, "row is", "rows are")
            text = f"{wrong} wrong. Map local codes, correct the file, or leave such rows out and {adds}."
        return text if reading.has_ids else f"{text} No column is read as the client id."


def open_file(clinic: Clinic, path: Path, sheet: str, choices: Choices | None, progress: Progress) -> Checked:
    choices = remembered_choices(clinic) if choices is None else choices
    familiarity = Headings(clinic.instrument, choices.columns).familiarity
    grid = read_grid(path, familiarity, sheet, part(progress, 0, 0.5))
    return check_grid(clinic, grid, choices, part(progress, 0.5, 1))


def check_grid(clinic: Clinic, grid: Grid, choices: Choices, progress: Progress) -> Checked:
    matched = match_columns(grid, clinic.instrument, choices, progress=part(progress, 0, 0.2))
    check_kind(clinic, synthetic=matched.synthetic)
    outlook = None
    if not matched.questions:
        reading, tally = preview_import(clinic, read_rows(matched), part(progress, 0.4, 1))
        reading.problems[:1]  # sorts them, which would otherwise fall to the window's thread
        outlook = Outlook(reading, tally, incomplete(reading.cohort), row_notes(reading))
    return Checked(matched, choices, overview(matched), outlook)
