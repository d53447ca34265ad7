"""All that the import dialog shows about a file, worked out away from the window."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from app.text.files import importing as words
from app.text.files.reading import end_note, file_notes, row_notes, slip_notes
from core.files.choices import Choices
from core.files.headings import Headings
from core.files.matching import Matched, match_columns
from core.files.overview import FileColumn, overview
from core.files.questions import accent_readings
from core.files.reading import Reading, read_rows
from core.files.tables.grid import Grid
from core.files.tables.opening import read_grid
from core.progress import Progress, part
from core.records.extracts import end_matters
from db.clinic import Clinic
from db.transfer.imports import ImportPlan, check_kind, plan_import, remembered_choices


@dataclass(frozen=True, eq=False)
class Preview:
    """What importing would do."""

    reading: Reading
    plan: ImportPlan
    incomplete: int
    notes: list[str]
    slips: list[str]
    until: date | None  # None where the end of the extract decides nothing


@dataclass(frozen=True, eq=False)
class Checked:
    matched: Matched
    choices: Choices
    columns: list[FileColumn]
    accents: dict[str, str]  # a few words in each encoding, while that is in doubt
    preview: Preview | None  # None while a question is open

    @property
    def clean(self) -> bool:
        preview = self.preview
        return (
            preview is not None
            and preview.reading.has_ids
            and not (preview.reading.problems or preview.slips)
        )

    @property
    def verdict(self) -> str:
        """What is left to settle, or else what importing would do."""
        if self.preview is None:
            return words.still_to_settle(self.matched.questions)
        return "\n".join(
            [words.will_add(self.preview.reading, self.preview.plan.counts), *self.preview.slips]
        )


def open_file(
    clinic: Clinic, path: Path, sheet: str, encoding: str, choices: Choices | None, progress: Progress
) -> Checked:
    choices = remembered_choices(clinic) if choices is None else choices
    headings = Headings(clinic.instrument, choices.columns)
    grid = read_grid(
        path,
        headings,
        sheet=sheet,
        encoding=encoding,
        earlier=choices.code_page,
        progress=part(progress, 0, 0.5),
    )
    return check_grid(clinic, grid, choices, None, part(progress, 0.5, 1))


def check_grid(
    clinic: Clinic, grid: Grid, choices: Choices, until: date | None, progress: Progress
) -> Checked:
    matched = match_columns(grid, clinic.instrument, choices, progress=part(progress, 0, 0.2))
    check_kind(clinic, synthetic=matched.synthetic)
    preview = None
    if not matched.questions:
        reading, plan = plan_import(clinic, read_rows(matched, until=until), part(progress, 0.4, 1))
        reading.problems[:1]  # sorts them, which would otherwise fall to the window's thread
        cohort, ending = reading.cohort, end_note(reading, words.SET_THE_END)
        preview = Preview(
            reading,
            plan,
            reading.incomplete,
            notes=ending + file_notes(matched) + row_notes(reading) + words.left_out(plan.counts),
            slips=slip_notes(reading, plan.held.regions),
            until=cohort.complete_to(date.today()).max().item() if end_matters(cohort) else None,
        )
    return Checked(
        matched, choices, overview(matched), accent_readings(matched.grid, matched.claims), preview
    )
