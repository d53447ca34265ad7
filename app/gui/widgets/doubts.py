"""Asking about a likely slip, once."""

from app.gui.widgets.basics import Notice
from app.text.slips import questions
from core.errors import UserError
from core.records.slips import Doubt


class Doubts(Notice):
    def __init__(self) -> None:
        super().__init__(tone="warn")
        self._asked: list[Doubt] = []

    def ask(self, doubts: list[Doubt], button: str) -> None:
        """Within a dialog's `work`, which it stops unless these doubts were shown the last time too."""
        new, self._asked = any(doubt not in self._asked for doubt in doubts), doubts
        self.say(questions(doubts, button) if new else "")
        if new:
            raise UserError("")  # this notice says it all
