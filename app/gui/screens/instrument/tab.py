"""The Instrument tab."""

from pathlib import Path

from app.gui.screens.instrument.editors import CutsEditor, WindowEditor
from app.gui.screens.instrument.review import CHANGE_COLUMNS, review_correction
from app.gui.screens.tab import Tab, topic
from app.gui.widgets.basics import Button, Card, Notice, small_print
from app.gui.widgets.dialogs import Dialog, choose_file, choose_target
from app.gui.widgets.jobs import task
from app.gui.widgets.tables import Column, Table
from app.gui.workspace import Workspace
from app.text.instruments import corrections as words
from app.text.instruments.names import reconstruction_note
from core.dates import local_time
from core.instruments.instrument import instrument_text
from core.instruments.versions import same_results
from core.saving import save_bytes
from db.records.instrument_versions import InstrumentVersion, instrument_toml, instrument_versions

_Row = tuple[InstrumentVersion, list[words.Difference]]
_COLUMNS: list[Column[_Row]] = [
    Column("Version", lambda r: f"{r[0].after.version} ({r[0].after.fingerprint})"),
    Column("Where", lambda r: "Here" if r[0].here else "A workstation"),
    Column("Made", lambda r: local_time(r[0].made.at)),
    Column("By", lambda r: r[0].made.by),
    Column("What changed", lambda r: "; ".join(map(str, r[1])), stretch=True),
]


class InstrumentTab(Tab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        instrument = self.clinic.instrument
        self._table = Table("Corrections", _COLUMNS, empty=words.NEVER_CORRECTED)
        self._reminder = Notice(tone="warn")
        self._table.opened.connect(self._show_changes)
        window = Button("Follow-up window…", self._edit_window)
        window.setEnabled(instrument.outcome.follow_up is not None)
        note = [small_print(text)] if (text := reconstruction_note(instrument)) else []
        self.lay_out(
            Card(f"In force: {words.version_name(instrument)}", *note, self._reminder, self._table),
            topic(
                "Check what we assumed",
                words.ABOUT_ASSUMPTIONS,
                Button("Cut points…", self._edit_cuts, "primary"),
                window,
            ),
            topic(
                "Correct anything else",
                words.ABOUT_THE_FILE,
                Button("Export…", self._choose_target),
                Button("Update from a file…", self._choose_file),
            ),
        )
        workspace.reference_changed.connect(self._remind)

    def _remind(self) -> None:
        reference = self.workspace.reference
        behind = reference and not same_results(reference.instrument, self.clinic.instrument)
        self._reminder.say(words.REFERENCE_KEPT if behind else "")

    def load(self) -> None:
        clinic = self.clinic
        self._remind()
        self.loading.start(
            lambda progress: [(v, words.changes(v.before, v.after)) for v in instrument_versions(clinic)],
            self._table.show_rows,
        )

    def _show_changes(self, opened: _Row) -> None:
        table = Table("Changes", CHANGE_COLUMNS)
        table.show_rows(opened[1])
        table.fit_height(12)
        Dialog(self, f"What version {opened[0].after.version} changed", table, width=760).open()

    def _edit_cuts(self) -> None:
        CutsEditor(self, self.workspace).open()

    def _edit_window(self) -> None:
        WindowEditor(self, self.workspace).open()

    def _choose_target(self) -> None:
        instrument = self.clinic.instrument
        choose_target(self, f"{instrument.id}-v{instrument.version}", {"toml": "Instrument"}, self._export)

    def _export(self, path: Path) -> None:
        clinic, saved = self.clinic, words.EXPORTED.format(path=path)
        self.save(lambda progress: save_bytes(instrument_toml(clinic).encode(), path), saved)

    def _choose_file(self) -> None:
        choose_file(self, "Choose the corrected instrument", "Instruments (*.toml)", self._read)

    def _read(self, path: Path) -> None:
        self.saving.start(task(instrument_text, path), self._review)

    def _review(self, toml: str) -> None:
        review_correction(self, self.workspace, toml)
