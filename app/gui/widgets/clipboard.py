"""What was copied in RehabLens is not for whoever comes next."""

from functools import cache

from PySide6.QtCore import QObject
from PySide6.QtGui import QClipboard, QGuiApplication


class _Watcher(QObject):
    """macOS never says whose the clipboard is, so note what arrives there while RehabLens has the focus."""

    def __init__(self) -> None:
        super().__init__(QGuiApplication.instance())
        self.copied: int | None = None  # a hash of the text
        QGuiApplication.clipboard().dataChanged.connect(self._note)

    def _note(self) -> None:
        self.copied = hash(QGuiApplication.clipboard().text()) if QGuiApplication.focusWindow() else None


@cache
def watch_clipboard() -> _Watcher:
    return _Watcher()


def forget_clipboard() -> None:
    """What another program put there stays."""
    board, copied = QGuiApplication.clipboard(), watch_clipboard().copied
    if board.ownsClipboard() or (copied is not None and copied == hash(board.text())):
        board.clear()
    if board.ownsSelection():
        board.clear(QClipboard.Mode.Selection)
