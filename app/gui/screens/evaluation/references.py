"""The references that this clinic has used."""

from fractions import Fraction
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.gui.screens.evaluation.publishing import GoBackDialog
from app.gui.widgets.basics import Card, Notice, column, small_print
from app.gui.widgets.jobs import Job, task
from app.gui.widgets.tables import TALL_ROW, Column, RowButton, Table
from app.gui.workspace import Workspace
from app.text.clients.records import by_whom
from app.text.evaluation.publishing import ABOUT_REFERENCES, NONE_PUBLISHED
from app.text.evaluation.terms import MEASURES, measure
from app.text.prediction.methods import method_label
from app.text.table import Heading
from app.text.threshold import in_figures, measured_on
from core.dates import local_time
from core.numbers import percent
from db.analysis.references import ReferenceVersion, versions


class ReferencesPage(QWidget):
    run_wanted = Signal(object)  # a run's UUID

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        columns: list[Column[ReferenceVersion]] = [
            Column("Reference", _name, tone=lambda version: "good" if version.in_use else "text"),
            Column("Published", lambda version: local_time(version.head.created)),
            Column("Clients of", lambda version: version.head.source, wraps=True),
            Column("Clients measured", _clients, number=True),
            Column("Method", lambda version: method_label(version.head.method)),
            Column("K", lambda version: f"{version.head.k:,}", number=True),
            Column("Threshold", lambda version: percent(Fraction(*version.head.threshold)), number=True),
            Column("In 100: called, found, missed", _per_hundred, number=True),
            *(Column(heading.title, partial(_measured, heading), number=True) for heading in MEASURES),
            Column("Last put in use", lambda version: by_whom(version.last_chosen), wraps=True),
        ]
        self._table = Table("Published references", columns, empty=NONE_PUBLISHED)
        self._table.spreads = True
        self._table.verticalHeader().setDefaultSectionSize(TALL_ROW)
        buttons = (
            RowButton("Open its evaluation", self._table, self._open_run, applies=lambda each: each.run),
            RowButton("Go back to it…", self._table, self._go_back, applies=lambda each: not each.in_use),
        )
        error = Notice(tone="bad")
        card = Card("Published references", (self._table, 1), small_print(ABOUT_REFERENCES), extras=buttons)
        self.setLayout(column(error, (card, 1)))
        self._job = Job(self, error.say)
        workspace.reference_changed.connect(self._load)

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def _load(self) -> None:
        self._job.start(task(versions, self._workspace.clinic), self._show)

    def _show(self, found: list[ReferenceVersion]) -> None:
        self._table.show_rows(found)
        self._table.selectRow(0)

    def _open_run(self, version: ReferenceVersion) -> None:
        self.run_wanted.emit(version.run)

    def _go_back(self, version: ReferenceVersion) -> None:
        GoBackDialog(self, self._workspace, version).open()


def _name(version: ReferenceVersion) -> str:
    return f"{version.number} ✓ in use" if version.in_use else f"{version.number}"


def _clients(version: ReferenceVersion) -> str:
    record, size = version.head.accuracy.get(version.head.method), version.head.size
    return measured_on(record, size) if record else f"none of {size:,}"


def _per_hundred(version: ReferenceVersion) -> str:
    record = version.head.accuracy.get(version.head.method)
    return in_figures(record) if record else ""


def _measured(heading: Heading, version: ReferenceVersion) -> str:
    record = version.head.accuracy.get(version.head.method)
    return heading.lines(measure(heading, record) if record else None)[0].text
