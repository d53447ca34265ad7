"""What an estimate rests on."""

from PySide6.QtWidgets import QWidget

from app.gui.screens.learned.view import LearnedView
from app.gui.widgets.basics import Label, Notice, Piece
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.result_table import ResultTableView
from app.gui.workspace import Workspace
from app.text.prediction import basis as words
from core.prediction.result import Basis


def show_basis(parent: QWidget, workspace: Workspace, basis: Basis) -> None:
    clinic = workspace.clinic
    pieces: list[Piece] = [
        Notice(words.SYNTHETIC if clinic.synthetic else "", "warn"),
        *(Label(line, wrap=True) for line in words.account(clinic.instrument, basis)),
    ]
    if errors := words.errors(clinic.instrument, basis):
        table = ResultTableView(errors.title, synthetic=clinic.synthetic)
        table.show_table(errors)
        table.fit_height()
        pieces += [Label(errors.title, "strong"), table, Label(errors.footnote, "small", "muted", wrap=True)]
    else:
        pieces.append(Label(words.UNMEASURED, tone="muted"))
    reference = workspace.reference
    if reference and reference.id == basis.reference and reference.learned:
        view = LearnedView()
        view.show_learned(reference.instrument, reference.learned)
        view.setMinimumHeight(280)
        pieces.append((view, 1))
    Dialog(parent, "The basis of this estimate", *pieces, width=860).open()
