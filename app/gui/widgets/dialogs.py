"""Dialogs. None is the system's, and each is shown with `open`, never `exec`, so the lock can hide them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

from PySide6.QtCore import QSize, QStandardPaths, Qt, QUrl
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QProgressBar, QSplitter, QToolButton, QWidget

from app.gui.widgets.basics import Button, Label, Notice, Piece, column, row
from app.gui.widgets.jobs import Job, Work
from app.gui.widgets.synthetic import is_synthetic, synthetic_labels
from core.errors import UserError

T = TypeVar("T")
P = ParamSpec("P")
_ARROWS = {
    "backButton": Qt.ArrowType.LeftArrow,
    "forwardButton": Qt.ArrowType.RightArrow,
    "toParentButton": Qt.ArrowType.UpArrow,
}


class Dialog(QDialog):
    """A title, some content, a place for an error, and buttons. Without an `action` it only closes.

    Override `work` to do the action in the background, and `succeeded` to take its result. If it fails
    the dialog stays open, keeps what was typed and says why.
    """

    def __init__(
        self, parent: QWidget | None, title: str, *pieces: Piece, action: str = "", width: int = 440
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("RehabLens")  # other programs can read a title, so it never names a client
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(width)
        self.error = Notice(tone="bad")
        self.bar = QProgressBar()
        self.bar.hide()
        self.cancel = Button("Cancel" if action else "Close", self.reject)
        self.buttons = row((self.bar, 3), None, self.cancel)
        self.confirm = Button(action, self.submit, "primary")
        self.buttons.addWidget(self.confirm)
        self.heading = Label(title, "heading", wrap=True)
        head = row((self.heading, 1), *synthetic_labels(is_synthetic(parent)))
        self.setLayout(column(head, *pieces, self.error, self.buttons, spacing=12, margin=18))
        self.confirm.setVisible(bool(action))
        self.confirm.setDefault(True)
        self.job = Job(self, self.error.say)
        self.job.busy.connect(self._show_busy)
        self.job.progressed.connect(self._show_progress)

    def sizeHint(self) -> QSize:
        # Qt would work out the height of wrapped text at a narrower width than the dialog has.
        size = super().sizeHint().expandedTo(self.minimumSize())
        return QSize(size.width(), self.heightForWidth(size.width())) if self.hasHeightForWidth() else size

    def work(self) -> Work[Any] | None:
        """Read the inputs, raising UserError if they will not do, and return what the worker is to run."""
        return None

    def succeeded(self, result: Any) -> None:
        self.accept()

    def submit(self) -> None:
        if self.job.running:
            return
        self.error.say("")
        try:
            work = self.work()
        except UserError as error:
            self.error.say(str(error))
            return
        if work is None:
            self.accept()
        else:
            self.job.start(work, self.succeeded)

    def reject(self) -> None:
        # Stay until the work has stopped, so that the user learns whether it was done.
        if self.job.running:
            self.job.cancel()
        else:
            super().reject()

    def _show_busy(self, busy: bool) -> None:
        self.bar.setRange(0, 0)
        self.bar.setVisible(busy)
        self.confirm.setEnabled(not busy)

    def _show_progress(self, share: float) -> None:
        self.bar.setRange(0, 100)
        self.bar.setValue(round(share * 100))


class Prompt(Dialog, Generic[T]):
    """`prepare` reads the inputs and returns the work; `then` takes its result once the dialog has closed."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        *pieces: Piece,
        action: str,
        prepare: Callable[[], Work[T]],
        then: Callable[[T], object],
    ) -> None:
        super().__init__(parent, title, *pieces, action=action)
        self._prepare, self._then = prepare, then

    def work(self) -> Work[T]:
        return self._prepare()

    def succeeded(self, result: T) -> None:
        self.accept()
        self._then(result)


def opening(kind: Callable[P, Dialog]) -> Callable[P, None]:
    """A function that builds such a dialog and opens it."""
    return lambda *args, **kwargs: kind(*args, **kwargs).open()


def perform(parent: QWidget, action: str, text: str, work: Work[T], then: Callable[[T], object]) -> None:
    """Start at once, under a dialog that shows the progress and can stop it."""
    dialog = Prompt(parent, action, Label(text, wrap=True), action=action, prepare=lambda: work, then=then)
    dialog.open()
    dialog.submit()


def tell(parent: QWidget | None, title: str, text: str) -> None:
    Dialog(parent, title, Label(text, wrap=True)).open()


def ask(parent: QWidget, title: str, text: str, action: str, then: Callable[[], object]) -> None:
    dialog = Dialog(parent, title, Label(text, wrap=True), action=action)
    dialog.accepted.connect(then)
    dialog.open()
    dialog.cancel.setFocus()  # so that a stray Enter loses nothing


def choose_file(parent: QWidget, title: str, kinds: str, then: Callable[[Path], object]) -> None:
    """`kinds` is a filter such as "Cohort files (*.csv *.xlsx)"."""
    dialog = _FileDialog(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([kinds, "All files (*)"])
    dialog.open()


def choose_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = _FileDialog(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.open()


def choose_target(
    parent: QWidget, name: str, kinds: Mapping[str, str], then: Callable[[Path], object]
) -> None:
    """Ask where to save. `name` has no extension; `kinds` gives each one's label, as {"pdf": "PDF"}."""
    suffixes = {f"{label} (*.{suffix})": suffix for suffix, label in kinds.items()}
    dialog = _FileDialog(parent, "Save as", then)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
    dialog.selectFile(name)
    dialog.open()


class _FileDialog(QFileDialog):
    """Qt's own. The system's cannot be hidden by the lock, and notes every folder that was visited."""

    _folder = ""  # the last one shown, for as long as the program runs

    def __init__(self, parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
        super().__init__(parent, options=QFileDialog.Option.DontUseNativeDialog)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(760, 460)
        for button in self.findChildren(QToolButton):  # their own icons are black, even in the dark theme
            button.setArrowType(_ARROWS.get(button.objectName(), Qt.ArrowType.NoArrow))
        for splitter in self.findChildren(QSplitter):
            splitter.setSizes([150, 590])
        self.setDirectory(self._folder or _usual_folders()[0].toLocalFile())
        self._then, self._chosen = then, Path()
        self.fileSelected.connect(self._note)
        self.accepted.connect(self._hand_over)

    def accept(self) -> None:
        if self.isVisible():
            super().accept()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.setSidebarUrls([*_usual_folders(), QUrl("file:")])  # the last is this computer's drives
            if self._folder:
                self.setDirectory(self._folder)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        # Qt saves all three in the clear as the dialog ends, and a folder may bear a client's name.
        if not event.spontaneous():
            _FileDialog._folder = self.directory().absolutePath()
            self.setDirectory(Path.home().as_posix())
            self.setHistory([])
            self.setSidebarUrls(_usual_folders())

    def _note(self, chosen: str) -> None:
        self._chosen = Path(chosen)

    def _hand_over(self) -> None:
        self._then(self._chosen)


def _usual_folders() -> list[QUrl]:
    place = QStandardPaths.StandardLocation
    places = place.DocumentsLocation, place.DesktopLocation, place.DownloadLocation, place.HomeLocation
    folders = dict.fromkeys(map(QStandardPaths.writableLocation, places))
    return [QUrl.fromLocalFile(folder) for folder in folders if folder and Path(folder).is_dir()]
