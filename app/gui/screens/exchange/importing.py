"""The import dialog. Nothing is written until the user has seen what would be."""

from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSizePolicy, QTabWidget, QWidget

from app.gui.screens.evaluation.publishing import offer_first_reference
from app.gui.screens.exchange.checking import Checked, Preview, check_grid, open_file
from app.gui.screens.exchange.columns import ColumnsPage
from app.gui.widgets.basics import Button, Card, ElidedLabel, Label, Notice, column, panel, row, small_print
from app.gui.widgets.dates import WIDTH, DateField
from app.gui.widgets.dialogs import Dialog, choose_file, choose_target, tell
from app.gui.widgets.inputs import Check, Choice
from app.gui.widgets.jobs import Job, Work
from app.gui.widgets.tables import Column, Table
from app.gui.workspace import Workspace
from app.text.files import importing as words
from app.text.files.columns import ENCODINGS, FORMATS
from app.text.files.reading import summary
from core.errors import UserError
from core.files.choices import Choices
from core.files.import_plan import ImportCounts
from core.files.problems import Problem
from core.files.tables.grid import Grid
from core.files.tables.opening import SUFFIXES
from core.progress import Progress
from core.saving import refuse_to_overwrite
from core.sheets import save_sheet
from db.transfer.imports import import_cohort, remember_choices

_FILES = f"Cohort files (*{' *'.join(SUFFIXES)})"
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 100, 60
_FIGURES = ("New assessments", "Already present", "Incomplete", "Wrong rows")
_PROBLEM_COLUMNS: list[Column[Problem]] = [
    Column("Row", lambda problem: str(problem.row), number=True),
    Column("Column", lambda problem: problem.column[:32]),
    Column("Value", lambda problem: problem.value[:32], tip=lambda problem: problem.value),
    Column("Problem", lambda problem: problem.why, stretch=True),
]


def start_import(parent: QWidget, workspace: Workspace) -> None:
    choose_file(parent, "Import", _FILES, lambda path: ImportDialog(parent, workspace, path).open())


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, path: Path) -> None:
        self._workspace, self._path = workspace, path
        self._checked: Checked | None = None
        self._about = ElidedLabel(f"Reading {path.name}…", tone="muted")
        self._sheet = Choice[str]("Sheet", {})
        self._sheet.setPlaceholderText("Choose a sheet…")
        self._encoding = Choice[str]("Encoding", {})
        self._encoding.setPlaceholderText("Choose the right spelling…")
        self._until = DateField("Extract ends", width=WIDTH)
        self._chosen_end: date | None = None
        self._ending = panel(row(Label("Extract ends", tone="muted"), self._until))
        self._figures = [Label("–", "figure") for _ in _FIGURES]
        self._verdict = Notice()
        self._columns = ColumnsPage(workspace.clinic.instrument)
        self._first_rows = Table[int]("First rows of the file", empty=words.NO_ROWS)
        self._problems = Table("Problems", _PROBLEM_COLUMNS)
        self._first_rows.copyable = self._problems.copyable = False
        self._notes = small_print()
        self._skip = Check("Leave out the wrong rows")
        self._tabs = QTabWidget()
        self._tabs.setAccessibleName("Pages")
        # It gives way to long notices, so that the dialog never outgrows a small screen.
        self._tabs.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        pages = {"Columns and codes": self._columns, "First rows": Card("", self._first_rows)}
        for title, page in (pages | {"Problems": Card("", self._problems)}).items():
            spaced = panel(column(page))
            spaced.setContentsMargins(0, 8, 0, 0)
            self._tabs.addTab(spaced, title)
        figures = (row(f, Label(name, tone="muted")) for f, name in zip(self._figures, _FIGURES, strict=True))
        self._tabs.setCornerWidget(panel(row(*figures, spacing=24)))
        top = row((self._about, 1), self._sheet, self._encoding, self._ending, spacing=24)
        self._body = panel(column(top, self._verdict, (self._tabs, 1), self._notes))
        super().__init__(parent, "Import history", (self._body, 1), action="Import", width=960)
        self.resize(1140, 640)

        self._save = Button("Save problem rows…", self._choose_problem_file)
        self._forget = Button("Forget my matches", self._forget_choices, "link")
        for place, widget in enumerate((self._skip, self._save, self._forget)):
            self.buttons.insertWidget(place, widget)
        self._checking = Job(self, self._refuse)
        self._checking.busy.connect(self._show_busy)
        self._checking.progressed.connect(self._show_progress)
        self.finished.connect(self._checking.cancel)
        self._columns.changed.connect(self._recheck)
        for choice in (self._sheet, self._encoding):
            choice.currentIndexChanged.connect(lambda: self._reopen())
            choice.hide()
        self._ending.hide()
        self._until.edited.connect(self._set_end)
        self._skip.toggled.connect(self._enable)
        self._checking.busy.connect(self._enable)
        self.job.busy.connect(self._enable)
        self._check(partial(open_file, workspace.clinic, path, "", "", None))

    def work(self) -> Work[ImportCounts]:
        assert self._checked
        assert self._checked.preview
        self._until.optional()
        clinic, name = self._workspace.clinic, self._path.name
        preview, choices = self._checked.preview, self._checked.choices
        choices = choices.after(self._checked.matched.source.traits)

        def bring_in(progress: Progress) -> ImportCounts:
            remember_choices(clinic, choices)  # first, so that they outlast a failure
            return import_cohort(clinic, preview.reading.cohort, name, progress, preview.plan)

        return bring_in

    def succeeded(self, result: ImportCounts) -> None:
        parent, workspace = self.parentWidget(), self._workspace
        assert parent
        self.accept()
        workspace.records_changed.emit()
        workspace.reload_reference()
        done = Dialog(
            parent, "Import complete", Label(words.ADDED.format(what=words.added(result)), wrap=True)
        )
        done.finished.connect(lambda: offer_first_reference(parent, workspace))
        done.open()

    @property
    def _preview(self) -> Preview | None:
        return self._checked.preview if self._checked and not self._stale else None

    def _check(self, work: Work[Checked]) -> None:
        self._stale = True
        self.error.say("")
        self._show_preview()
        self._checking.start(work, self._show)

    def _recheck(self, choices: Choices) -> None:
        assert self._checked
        grid = self._checked.matched.source
        self._check(partial(check_grid, self._workspace.clinic, grid, choices, self._chosen_end))

    def _set_end(self) -> None:
        assert self._checked
        with suppress(UserError):  # the field says why, and `work` refuses it
            self._chosen_end = self._until.optional()
            self._recheck(self._checked.choices)

    def _forget_choices(self) -> None:
        self._reopen(Choices())

    def _reopen(self, choices: Choices | None = None) -> None:
        assert self._checked
        choices, self._chosen_end = choices or self._checked.choices.for_next_time(), None
        sheet, encoding = (c.value() if c.currentIndex() >= 0 else "" for c in (self._sheet, self._encoding))
        self._check(partial(open_file, self._workspace.clinic, self._path, sheet, encoding, choices))

    def _refuse(self, message: str) -> None:
        if self._checked is None:
            self.reject()
            tell(self.parentWidget(), "This file cannot be imported", message)
        else:
            self.error.say(message)

    def _show(self, checked: Checked) -> None:
        grid = checked.matched.source
        if self._checked is None or self._checked.matched.source is not grid:
            self._show_grid(grid)
        if checked.accents:
            with QSignalBlocker(self._encoding):
                self._encoding.set_options(
                    {e: f"{words[:40]} ({ENCODINGS[e]})" for e, words in checked.accents.items()}
                )
                self._encoding.setCurrentIndex(-1)
            self._encoding.show()
        self._checked, self._stale = checked, False
        until = checked.preview and checked.preview.until
        self._ending.setVisible(bool(until))
        if self._chosen_end is None and not self._until.edit.hasFocus():
            self._until.set_text(str(until or ""))
        self._about.setText(summary(checked.matched))
        self._columns.show_columns(checked.columns, checked.choices)
        self._show_preview()
        self._enable()

    def _show_grid(self, grid: Grid) -> None:
        with QSignalBlocker(self._sheet):
            self._sheet.set_options({sheet: sheet for sheet in grid.sheets})
            self._sheet.setCurrentIndex(
                -1 if grid.rivals or not grid.sheets else grid.sheets.index(grid.sheet)
            )
        self._sheet.setVisible(len(grid.sheets) > 1)
        cells = [
            Column(name, partial(_cell, grid, n)) for n, name in enumerate(grid.header[:_PREVIEW_COLUMNS])
        ]
        number = Column[int]("Row", lambda row: str(grid.numbers[row]), number=True, tone=lambda row: "muted")
        self._first_rows.show_rows(range(min(len(grid), _PREVIEW_ROWS)), [number, *cells])

    def _show_preview(self) -> None:
        preview = self._preview
        problems = preview.reading.problems if preview else None
        wrong = problems.wrong_rows if problems else 0
        counts = preview and (
            preview.plan.counts.assessments,
            preview.plan.counts.present,
            preview.incomplete,
            wrong,
        )
        for place, figure in enumerate(self._figures):
            figure.say(f"{counts[place]:,}" if counts else "–")
        self._figures[-1].say(self._figures[-1].text(), "bad" if wrong else "text")
        self._problems.empty = words.NO_PROBLEMS if preview else words.NOT_CHECKED_YET
        self._problems.show_rows(problems or ())
        self._tabs.setTabText(2, f"Problems ({len(problems):,})" if problems else "Problems")
        self._skip.setChecked(False)
        self._notes.say("  ".join(preview.notes) if preview else "")
        if self._checked is None or self._stale:
            self._verdict.say("Checking the file…", "accent")
        else:
            self._verdict.say(self._checked.verdict, "accent" if self._checked.clean else "warn")

    def _enable(self) -> None:
        preview, idle = self._preview, not self.job.running
        wrong = bool(preview and preview.reading.problems)
        self._body.setEnabled(idle and self._checked is not None)
        self._forget.setVisible(idle and bool(self._checked and self._checked.choices != Choices()))
        for widget in (self._skip, self._save):
            widget.setVisible(wrong and idle)
        self.confirm.setEnabled(
            idle and bool(preview and preview.plan.counts) and (self._skip.isChecked() or not wrong)
        )

    def _choose_problem_file(self) -> None:
        choose_target(self, f"{self._path.stem} problems".replace(".", " "), FORMATS, self._save_problems)

    def _save_problems(self, path: Path) -> None:
        assert self._preview
        problems, extract = self._preview.reading.problems, self._path

        def save(progress: Progress) -> None:
            refuse_to_overwrite(path, extract)
            save_sheet(problems.sheet(progress), path)

        self.job.start(save, lambda _: self._notes.say(words.PROBLEMS_SAVED.format(path=path)))


def _cell(grid: Grid, column: int, row: int) -> str:
    cells = grid.misfits.get(row)
    return (grid.cell(row, column) if cells is None else "".join(cells[column : column + 1]))[:40]
