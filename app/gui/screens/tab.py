"""What the Clinic screen's tabs share, whichever package they are in."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Card, Label, Notice, Piece, column, panel, row
from app.gui.widgets.jobs import Job, Work
from app.gui.workspace import Workspace


class Tab(QWidget):
    """It loads afresh whenever it comes into view, and has one place to say how things went."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.clinic = workspace, workspace.clinic
        self.notice = Notice()
        self.loading, self.saving = Job(self, self.fail), Job(self, self.fail)

    def lay_out(self, listed: Card, *topics: Card) -> None:
        self.setLayout(column(side_by_side(*topics), self.notice, (listed, 1), spacing=10))

    def load(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.notice.say("")
            self.load()

    def report(self, message: str) -> None:
        self.notice.say(message, "good")
        self.load()

    def save(self, work: Work[object], said: str) -> None:
        self.saving.start(work, lambda _: self.report(said))

    def fail(self, message: str) -> None:
        self.notice.say(message, "bad")


def topic(title: str, text: str, *controls: Piece) -> Card:
    """What can be done, and the controls that do it."""
    return Card(title, Label(text, tone="muted", wrap=True), None, row(*controls, None))


def side_by_side(*topics: Card) -> QWidget:
    return panel(row(*((card, 1) for card in topics), spacing=10))
