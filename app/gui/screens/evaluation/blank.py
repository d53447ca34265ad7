"""What the screen says when it has no results to show."""

from PySide6.QtCore import Qt

from app.gui.widgets.basics import Button, Card, Label, row

FOR_SUPERVISORS = (
    "Evaluation is for supervisors",
    "Here a supervisor measures how well the methods predict, and publishes the past clients that the form"
    " draws on. On the assessment form, the basis of an estimate shows you its measured error rates.",
)
NO_RECORDS = (
    "Nothing to evaluate yet",
    "An evaluation needs past clients whose outcome is known. Import the clinic's history to see how well"
    " the methods predict here, and to give the form its similar clients.",
)
NO_RUN = (
    "No evaluation yet",
    "Press Run. Each region is then predicted from the others, and the calls are checked against what"
    " happened. Nothing changes for clinicians until you publish.",
)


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
