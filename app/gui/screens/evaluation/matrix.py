"""The confusion matrix behind the chosen cell of the table, and its way to the calculator."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout

from app.gui.widgets.basics import Button, Card, ElidedLabel, Label, column, row
from app.text.calculator.measured import as_pair, as_scores, as_test
from app.text.evaluation.findings import in_words
from app.text.evaluation.terms import group_name, label, outcome
from core.evaluation.run import Run
from core.evaluation.tables import GroupResult


class MatrixPanel(Card):
    to_calculator = Signal(object)  # a core.stats.measured.Prefill

    def __init__(self, run: Run) -> None:
        super().__init__("")
        self._run, self._row = run, run.pooled
        self._method, self._pair = "", ("", "")
        self._title, self._words = ElidedLabel("", "heading"), Label(wrap=True)
        self._cells = [Label("", "strong" if place in (0, 1, 3, 4) else "body") for place in range(9)]
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        grid.setHorizontalSpacing(12)
        right = Qt.AlignmentFlag.AlignRight
        across = (outcome(run), outcome(run, False), "Total")
        down = ("Called positive", "Called negative", "Total")
        for place in range(3):
            grid.addWidget(Label(across[place], "small", "muted"), 0, place + 1, right)
            grid.addWidget(Label(down[place], tone="muted"), place + 1, 0)
            grid.setColumnMinimumWidth(place + 1, 60)
        for place, cell in enumerate(self._cells):
            grid.addWidget(cell, place // 3 + 1, place % 3 + 1, right)
            cell.setAccessibleDescription(f"{down[place // 3]}, {across[place % 3]}")
        self._scores = Button("Its estimates", self._open_scores, "link")
        links = column(
            Label("Open in the calculator", "small", "muted"),
            *(
                row(link, None)
                for link in (
                    Button("This method", self._open_test, "link"),
                    Button("Both methods together", self._open_pair, "link"),
                    self._scores,
                )
            ),
            None,
            spacing=1,
        )
        self.body.setContentsMargins(12, 8, 12, 8)
        self.body.addLayout(
            row(grid, (column(self._title, self._words, None, spacing=3), 1), links, spacing=28)
        )

    def show_row(self, group: GroupResult, method: str, pair: tuple[str, str]) -> None:
        self._row, self._method, self._pair = group, method, pair
        run, counts = self._run, group.confusion(method)
        lines = ((counts.tp, counts.fp), (counts.fn, counts.tn), (counts.positives, counts.negatives))
        for cell, count in zip(self._cells, (n for line in lines for n in (*line, sum(line))), strict=True):
            cell.setText(f"{count:,}")
        self._title.setText(f"{label(run, method)} · {group_name(group)}")
        self._words.setText(in_words(run, counts))
        self._scores.setEnabled(group is run.pooled and method in run.scores)

    def _open_test(self) -> None:
        self.to_calculator.emit(as_test(self._run, self._row, self._method))

    def _open_pair(self) -> None:
        self.to_calculator.emit(as_pair(self._run, self._row, *self._pair))

    def _open_scores(self) -> None:
        self.to_calculator.emit(as_scores(self._run, self._method, self._run.scores[self._method]))
