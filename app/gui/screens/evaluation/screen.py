"""The Evaluation screen: settings, a run's results, and what can be done with them."""

from functools import partial
from pathlib import Path
from uuid import UUID

from PySide6.QtWidgets import QProgressBar, QStyleOptionComboBox, QWidget

from app.gui.screens.evaluation.blank import Blank
from app.gui.screens.evaluation.publishing import PublishDialog
from app.gui.screens.evaluation.results import Results
from app.gui.screens.evaluation.settings import SettingsBar
from app.gui.widgets.basics import Button, ElidedLabel, Label, Notice, column, panel, row, scrolling, shortcut
from app.gui.widgets.dialogs import choose_target, tell
from app.gui.widgets.inputs import Choice
from app.gui.widgets.jobs import Job, catching, task
from app.gui.widgets.synthetic import synthetic_labels
from app.gui.widgets.theme import Tone
from app.gui.workspace import Workspace
from app.reports.saving import save_run
from app.text.clinic.audit import run_title
from app.text.evaluation import screen as words
from app.text.evaluation.captions import file_name
from app.text.evaluation.pages import REGIONS
from app.text.prediction.methods import in_full
from core.errors import UserError
from core.evaluation.publishing import check_publishable
from core.evaluation.run import Run
from core.evaluation.settings import Settings
from core.evaluation.study import RegionsError
from core.progress import Progress
from db.analysis.runs import (
    PastRun,
    SavedRun,
    evaluated_study,
    has_assessments,
    open_run,
    past_runs,
    record_report,
    run_evaluation,
)

_ARROW = 40  # pixels of a drop-down that are not for its text


class EvaluationScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        if workspace.clinic.user.role == "supervisor":
            self._workbench = _Workbench(workspace)
            self.setLayout(column(scrolling(column(self._workbench, margin=12))))
            return
        blank = Blank()
        blank.say(*words.FOR_SUPERVISORS)
        self.setLayout(column(Label("Evaluation", "title"), (blank, 1), margin=12))

    def run_with(self, settings: Settings) -> None:
        self._workbench.run_with(settings)


class _PastRuns(Choice[UUID]):
    """Its list gives each run's whole title. Closed, it shows as many whole words as fit."""

    def __init__(self) -> None:
        super().__init__("Past runs", {})
        self.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(20)
        self.setMaximumWidth(640)

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        super().initStyleOption(option)
        words, room = self.currentText().split(), self.width() - _ARROW
        while words and self.fontMetrics().horizontalAdvance(option.currentText) > room:
            words.pop()
            option.currentText = " ".join([*words, "…"])

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()


class _Workbench(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._clinic = workspace, workspace.clinic
        self._shown: SavedRun | None = None
        self._unchecked: SavedRun | None = None
        self._ran_with: Settings | None = None  # the shown run's settings, as the inputs read them
        self._outdated = self._changed_meanwhile = False
        self._running, self._opening, self._listing, self._checking, self._saving = (
            Job(self, self._say) for _ in range(5)
        )

        self._in_use = Label(tone="muted")
        self._past = _PastRuns()
        self._board = Button("Board report…", self._choose_board_report)
        self._save = Button("Save report…", self._choose_report)
        self._publish = Button("Publish…", self._offer)
        self._go = shortcut(Button("Run", self._run, "primary"), "F5")
        self._stop = Button("Cancel", self._running.cancel)
        self._settings = SettingsBar(self._go, self._stop)
        self._status, self._bar = Notice(), QProgressBar()
        self._bar.setFixedWidth(240)
        self._instead = Button("Cross-validate instead", self._cross_validate)
        self._import = Button("Import history…", kind="primary")
        self._blank = Blank(self._import)
        self._results = Results(workspace, self._blank)
        self._status_row = panel(row((self._status, 1), self._bar, self._instead))
        title = row(
            Label("Evaluation", "title"),
            *synthetic_labels(self._clinic.synthetic),
            self._in_use,
            None,
            (self._past, 100),
            self._board,
            self._save,
            self._publish,
            spacing=10,
        )
        spelt = ElidedLabel(in_full(self._clinic.instrument), "small", "muted")
        self.setLayout(column(title, self._settings, self._status_row, (self._results, 1), spelt, spacing=6))
        self._import.hide()

        self._import.clicked.connect(workspace.show_import)
        self._settings.changed.connect(self._show_state)
        self._settings.submitted.connect(self._run)
        self._past.activated.connect(self._open_chosen)
        self._results.run_wanted.connect(self._open_published)
        self._running.busy.connect(self._show_state)
        self._running.busy.connect(self._check)
        self._running.progressed.connect(self._show_progress)
        workspace.records_changed.connect(self._records_changed)
        workspace.reference_changed.connect(self._reference_changed)
        self._reference_changed()

    def run_with(self, settings: Settings) -> None:
        self._settings.show_settings(settings)
        self._run()

    def _run(self) -> None:
        try:
            settings = self._settings.settings()
        except UserError as error:
            self._say(str(error))
            return
        self._opening.abandon()
        self._checking.abandon()  # or two copies of the clinic's history would be in memory at once
        self._changed_meanwhile = False
        self._bar.setValue(0)
        self._running.start(
            catching(partial(run_evaluation, self._clinic, settings), RegionsError), self._ran
        )

    def _ran(self, result: SavedRun | RegionsError) -> None:
        if isinstance(result, RegionsError):
            self._say(words.CROSS_VALIDATING.format(why=result), "warn")
            self._instead.show()
            return
        self._show(result, result.run.settings, outdated=self._changed_meanwhile)

    def _cross_validate(self) -> None:
        self._settings.design.set_value("folds")
        self._run()

    def _open_chosen(self) -> None:
        self._open(self._past.value())

    def _open_published(self, run: UUID) -> None:
        self._results.show_page(REGIONS)
        self._open(run)

    def _open(self, run: UUID) -> None:
        self._running.abandon()
        self._opening.start(task(open_run, self._clinic, run), self._opened)

    def _opened(self, saved: SavedRun) -> None:
        self._settings.show_settings(saved.run.settings)
        self._show(saved, self._settings.settings(), outdated=False)
        self._unchecked = saved
        self._check()

    def _check(self) -> None:
        """Whether the past run that is shown is of today's records. It waits while another is being run."""
        if (saved := self._unchecked) and not self._running.running:
            clinic = self._clinic
            self._checking.start(lambda step: evaluated_study(clinic, saved, step) is None, self._checked)

    def _checked(self, outdated: bool) -> None:
        self._unchecked = None
        if outdated:
            self._outdated = True
            self._show_state()

    def _show(self, saved: SavedRun, settings: Settings, *, outdated: bool) -> None:
        self._checking.abandon()
        self._unchecked = None
        self._shown, self._ran_with, self._outdated = saved, settings, outdated
        self._results.show_run(saved.run)
        self._show_state()
        self._list()

    def _list(self) -> None:
        clinic = self._clinic
        self._listing.start(lambda progress: (past_runs(clinic), has_assessments(clinic)), self._listed)

    def _listed(self, found: tuple[list[PastRun], bool]) -> None:
        past, assessed = found
        runs = {run.id: run_title(run.made.at, run.detail) for run in past}
        self._past.set_options(runs)
        self._past.setVisible(bool(runs))
        self._blank.say(*(words.NO_RUN if assessed else words.NO_RECORDS))
        self._import.setHidden(assessed)
        if self._shown:
            self._past.setCurrentIndex(list(runs).index(self._shown.id) if self._shown.id in runs else -1)
        elif runs and not self._running.running:
            self._open(past[0].id)

    def _records_changed(self) -> None:
        self._outdated = self._changed_meanwhile = True
        self._show_state()
        self._list()

    def _reference_changed(self) -> None:
        reference = self._workspace.reference
        in_use = f"Reference {reference.number} is in use" if reference else "No reference is in use"
        self._in_use.setText(in_use if self._workspace.reference_loaded else "")
        self._show_state()
        self._list()

    def _show_state(self) -> None:
        running, saved = self._running.running, self._shown
        stale = self._why_stale()
        if running:
            self._say(words.EVALUATING_AGAIN if saved else "Evaluating…", "accent")
        else:
            self._say(stale, "warn")
        self._results.set_stale(running or self._settings_differ())
        self._go.setHidden(running)
        self._stop.setVisible(running)
        self._bar.setVisible(running)
        for button in (self._board, self._save):
            button.setEnabled(saved is not None)
        self._publish.setEnabled(saved is not None and not running and not stale)

    def _why_stale(self) -> str:
        if self._shown is None:
            return ""
        if self._settings_differ():
            return words.OTHER_SETTINGS
        if self._outdated:
            return words.OTHER_RECORDS
        return ""

    def _settings_differ(self) -> bool:
        try:
            return self._settings.settings() != self._ran_with
        except UserError:
            return True

    def _say(self, text: str, tone: Tone = "bad") -> None:
        self._status.say(text, tone)
        self._status_row.setHidden(not text)
        self._instead.hide()

    def _show_progress(self, share: float) -> None:
        self._bar.setValue(round(share * 100))

    def _offer(self) -> None:
        if self._shown is None:
            return
        try:
            check_publishable(self._shown.run)
        except UserError as error:
            tell(self, "This run cannot be published", str(error))
        else:
            PublishDialog(self, self._workspace, self._shown).open()

    def _choose_board_report(self) -> None:
        self._choose_report(board=True)

    def _choose_report(self, *, board: bool = False) -> None:
        if self._shown:
            run = self._shown.run
            kinds = words.BOARD_KINDS if board else words.REPORT_KINDS
            choose_target(self, file_name(run, board=board), kinds, partial(self._save_report, run, board))

    def _save_report(self, run: Run, board: bool, path: Path) -> None:
        clinic = self._clinic

        def save(progress: Progress) -> Path:
            record_report(clinic, run, path.name)
            save_run(run, path, board=board)
            return path

        self._saving.start(save, self._saved)

    def _saved(self, path: Path) -> None:
        why_stale = self._why_stale()
        self._say(words.SAVED.format(path=path, why_stale=why_stale), "warn" if why_stale else "good")
