"""What an estimate rests on."""

from PySide6.QtWidgets import QWidget

from app.gui.screens.learned.view import LearnedView
from app.gui.widgets.basics import Label, Notice, Piece
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.tables import Column, Table
from app.gui.workspace import Workspace
from app.text.instrument import rule_as_measured
from core.numbers import percent
from core.prediction.methods import METHODS
from core.prediction.methods.paper import CAP
from core.prediction.result import Basis
from core.stats.confusion import Confusion
from core.stats.intervals import proportion

_Row = tuple[str, Confusion]


def show_basis(parent: QWidget, workspace: Workspace, basis: Basis) -> None:
    clinic, method = workspace.clinic, METHODS[basis.method]
    pieces: list[Piece] = [
        Notice("Synthetic data: these clients are made up." * clinic.synthetic, "warn"),
        Label(basis.sentence, wrap=True),
        Label(f"Doing well means: {clinic.instrument.outcome.label}.", wrap=True),
        Label(
            f"{basis.method_label}. {method.summary} "
            f"The call is positive at or above {percent(basis.threshold, 2)}.",
            wrap=True,
        ),
        Label("Errors measured on held-out clients", "strong"),
        _errors(basis, rule_as_measured(clinic.instrument, basis.version)),
        Label(
            "False positives are the share called positive among those who did not do well; false "
            "negatives, the share missed among those who did. An outcome says what happened, "
            "not that therapy caused it.",
            "small",
            "muted",
            wrap=True,
        ),
    ]
    reference = workspace.reference
    if reference and reference.id == basis.reference and reference.voter.learned:
        view = LearnedView()
        view.show_learned(reference.instrument, reference.voter.learned)
        view.setMinimumHeight(280)
        pieces.append((view, 1))
    Dialog(parent, "The basis of this estimate", *pieces, width=720).open()


def _errors(basis: Basis, rule: str) -> QWidget:
    if not basis.accuracy:
        return Label("Not measured: there were too few cases to hold any out.", tone="muted")
    table = Table[_Row](
        "Measured errors",
        [
            Column("Method", lambda row: rule if row[0] == CAP.name else METHODS[row[0]].label, stretch=True),
            Column(
                "False positives (95% interval)",
                lambda row: _rate(row[1].fp, row[1].negatives),
                number=True,
            ),
            Column(
                "False negatives (95% interval)",
                lambda row: _rate(row[1].fn, row[1].positives),
                number=True,
            ),
        ],
    )
    table.show_rows(list(basis.accuracy.items()))
    table.fit_height()
    return table


def _rate(count: int, total: int) -> str:
    rate = proportion(count, total)
    return (
        f"{percent(rate.value)} of {total:,} ({percent(rate.low)} to {percent(rate.high)})"
        if total
        else percent(None)
    )
