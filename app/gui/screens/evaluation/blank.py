"""What the screen says when it has no results to show."""

from PySide6.QtCore import Qt

from app.gui.widgets.basics import Button, Card, Label, row


class Blank(Card):
    def __init__(self, *buttons: Button) -> None:
        title, text = Label("", "heading"), Label(tone="muted", wrap=True)
        for label in (title, text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        text.setFixedWidth(520)
        super().__init__("", None, title, row(None, text, None), row(None, *buttons, None), None)
        self._title, self._text = title, text

    def say(self, title: str, text: str) -> None:
        self._title.setText(title)
        self._text.setText(text)
