"""What the Clinic screen's tabs share, whichever package they are in."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from app.gui.widgets.basics import Card, Label, Notice, Piece, column, panel, row
from app.gui.widgets.jobs import Job
from app.gui.workspace import Workspace


class Tab(QWidget):
    """It loads afresh whenever it comes into view, and has one place to say how things went."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.clinic = workspace, workspace.clinic
        self.notice = Notice()
        self.loading, self.saving = Job(self), Job(self)
        self.loading.failed.connect(self.fail)
        self.saving.failed.connect(self.fail)

    def lay_out(self, topics: QLayout, listed: Card) -> None:
        self.setLayout(column(panel(topics), self.notice, (listed, 1), spacing=10))

    def load(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.notice.say("")
            self.load()

    def report(self, message: str) -> None:
        self.notice.say(message, "good")
        self.load()

    def fail(self, message: str) -> None:
        self.notice.say(message, "bad")


def topic(title: str, text: str, *controls: Piece) -> tuple[Card, int]:
    """One of a row of equal cards: what can be done, and the controls that do it."""
    return Card(title, Label(text, tone="muted", wrap=True), None, row(*controls, None)), 1
