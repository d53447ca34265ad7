"""The Data tab: import, past imports and their withdrawal, export, and a blank template."""

from datetime import date
from functools import partial
from pathlib import Path

from app.gui.screens.exchange.importing import start_import
from app.gui.screens.tab import Tab, topic
from app.gui.widgets.basics import Button, Card, Label
from app.gui.widgets.dialogs import Prompt, ask, choose_target, perform
from app.gui.widgets.jobs import task
from app.gui.widgets.tables import Column, RowButton, Table
from app.gui.workspace import Workspace
from app.reports.template import save_template
from app.text.files import exporting
from app.text.files import importing as words
from app.text.files.columns import EXPORT_FORMATS, FORMATS
from core.dates import local_time
from core.progress import Progress
from db.transfer.exports import export_cohort
from db.transfer.withdrawals import PastImport, WithdrawalResult, past_imports, withdraw_import

_COLUMNS: list[Column[PastImport]] = [
    Column("When", lambda past: local_time(past.made.at)),
    Column("File", lambda past: past.file_name, stretch=True),
    Column("By", lambda past: past.made.by[:24]),
    Column("Extract ends", lambda past: str(past.until or "–")),
    Column("Clients", lambda past: f"{past.added.clients:,}", number=True),
    Column("Assessments", lambda past: f"{past.added.assessments:,}", number=True),
    Column("Discharges", lambda past: f"{past.added.discharges:,}", number=True),
    Column("Later outcomes", lambda past: f"{past.added.outcomes:,}", number=True),
    Column(
        "State",
        lambda past: "Withdrawn" if past.withdrawn else "In use",
        tone=lambda past: "muted" if past.withdrawn else "text",
    ),
]


class DataTab(Tab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._imports = Table("Past imports", _COLUMNS, empty=words.NONE_YET)
        withdraw = RowButton(
            "Withdraw…", self._imports, self._ask_to_withdraw, "danger", lambda past: not past.withdrawn
        )
        self.lay_out(
            Card("Past imports", self._imports, extras=(withdraw,)),
            topic(
                "Import",
                words.ABOUT_IMPORTING,
                Button("Import a file…", self._import, "primary"),
                Button("Save a blank template…", self._choose_template),
            ),
            topic(
                "Export",
                exporting.ABOUT_EXPORTING,
                Button("Export de-identified…", self._choose_export),
                Button("Export identified…", self._ask_to_identify),
            ),
        )
        workspace.records_changed.connect(self._refresh)

    def load(self) -> None:
        self.loading.start(task(past_imports, self.clinic), self._imports.show_rows)

    def _refresh(self) -> None:
        if self.isVisible():
            self.notice.say("")
            self.load()

    def _import(self) -> None:
        start_import(self, self.workspace)

    def _ask_to_withdraw(self, past: PastImport) -> None:
        text = words.WITHDRAWING.format(file=past.file_name, what=words.added(past.added))
        work = partial(withdraw_import, self.clinic, past)
        Prompt(
            self,
            "Withdraw this import?",
            Label(text, wrap=True),
            action="Withdraw",
            prepare=lambda: work,
            then=self._withdrawn,
        ).open()

    def _withdrawn(self, result: WithdrawalResult) -> None:
        self.workspace.records_changed.emit()
        self.report(words.withdrawn(result, published=bool(self.workspace.reference)))

    def _ask_to_identify(self) -> None:
        ask(
            self,
            "Export identified records?",
            exporting.IDENTIFYING,
            "Choose a file…",
            self._choose_identified,
        )

    def _choose_identified(self) -> None:
        self._choose_file(identified=True)

    def _choose_export(self) -> None:
        self._choose_file(identified=False)

    def _choose_file(self, *, identified: bool) -> None:
        clinic = self.clinic
        kind = exporting.exported(identified=identified, synthetic=clinic.synthetic)

        def export(path: Path) -> None:
            def work(progress: Progress) -> str:
                rows = export_cohort(clinic, path, identified=identified, progress=progress)
                return exporting.written(rows, kind, path)

            perform(self, "Export", exporting.WRITING.format(kind=kind, file=path.name), work, self.report)

        choose_target(self, f"Cohort {date.today()} {kind}", EXPORT_FORMATS, export)

    def _choose_template(self) -> None:
        choose_target(self, "Cohort template", {"xlsx": FORMATS["xlsx"]} | FORMATS, self._save_template)

    def _save_template(self, path: Path) -> None:
        saved = exporting.TEMPLATE_SAVED.format(path=path)
        self.save(task(save_template, self.clinic.instrument, path), saved)
