"""What an estimate rests on."""

from PySide6.QtWidgets import QTabWidget, QWidget

from app.gui.screens.learned.view import LearnedView
from app.gui.widgets.basics import Label, Piece, column, panel, small_print
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.result_table import ResultTableView
from app.gui.workspace import Workspace
from app.text.prediction import basis as words
from core.prediction.result import Basis


def show_basis(parent: QWidget, workspace: Workspace, basis: Basis) -> None:
    clinic = workspace.clinic
    pieces: list[Piece] = [Label(line, wrap=True) for line in words.description(clinic.instrument, basis)]
    if errors := words.errors(clinic.instrument, basis):
        table = ResultTableView(errors.title)
        table.show_table(errors)
        table.fit_height()
        pieces += [Label(errors.title, "strong"), table, small_print(errors.footnote)]
    else:
        pieces.append(Label(words.UNMEASURED, tone="muted"))
    reference = workspace.reference
    if reference and reference.id == basis.reference and reference.learned:
        view, tabs = LearnedView(), QTabWidget()
        view.show_learned(reference.instrument, reference.learned)
        tabs.tabBar().setAccessibleName("Parts of the basis")
        tabs.addTab(panel(column(*pieces, None, margin=6)), "The reference")
        tabs.addTab(panel(column(view, margin=6)), "What was learned")
        tabs.setMinimumHeight(440)
        pieces = [(tabs, 1)]
    Dialog(parent, "The basis of this estimate", *pieces, width=860).open()
