"""Setting the full name and designation that go on what a user signs."""

from PySide6.QtWidgets import QWidget

from app.gui.screens.tab import Tab
from app.gui.widgets.basics import Button, Card, Label, column, form, row
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.jobs import Work, task
from app.gui.workspace import Workspace
from app.text.clients import cover as words
from db.access.signatures import Signature, own_signature, set_signature, signer
from db.clinic import Clinic

_NONE = Signature("", "")


class SignatureDialog(Dialog):
    def __init__(
        self, parent: QWidget, clinic: Clinic, signature: Signature = _NONE, action: str = "Save"
    ) -> None:
        self._clinic = clinic
        self._name = TextInput("Full name", signature.full_name)
        self._designation = TextInput("Designation", signature.designation, hint="Such as PT, OT or RN")
        fields = self._name, self._designation
        pieces = Label(words.SIGNATURE, wrap=True), form(*fields, required=fields)
        super().__init__(parent, "Your signature", *pieces, action=action)
        self._name.setFocus()

    def work(self) -> Work[None]:
        return task(set_signature, self._clinic, self._name.text(), self._designation.text())


class SignatureTab(Tab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._signature, self._shown = _NONE, Label("", "title", wrap=True)
        about = Label(words.SIGNATURE, tone="muted", wrap=True)
        card = Card("You sign as", self._shown, about, row(Button("Change…", self._change), None))
        card.setFixedWidth(460)
        self.setLayout(column(self.notice, row(card, None), None))

    def load(self) -> None:
        self.loading.start(task(own_signature, self.clinic), self._show)

    def _show(self, signature: Signature) -> None:
        self._signature = signature
        self._shown.setText(signer(self.clinic, signature))

    def _change(self) -> None:
        dialog = SignatureDialog(self, self.clinic, self._signature)
        dialog.accepted.connect(self.load)
        dialog.open()
