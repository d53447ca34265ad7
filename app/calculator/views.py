"""The parts of a page that show a result."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy

from app.calculator.icons import IconArray
from app.calculator.nomogram import Nomogram
from app.calculator.plots import Picture
from app.charts.spec import Chart
from app.charts.view import ChartView
from app.ui.tables import Column, Table
from app.ui.theme import Tone, colors
from app.ui.widgets import Card, ElidedLabel, Label, Notice, column, panel, row
from core.bayes.findings import MARK, Figure, Findings
from core.bayes.scenario import SYNTHETIC, Scenario
from core.sheets import Cell, Sheet

_MOST_FIGURES = 6
_Row = Sequence[Cell]


class _Tile:
    def __init__(self) -> None:
        self._labels = (
            ElidedLabel("", "small", "muted"),
            ElidedLabel("", "figure"),
            ElidedLabel("", "small", "muted"),
        )
        self.widget = panel(column(*self._labels, spacing=0))
        # An equal share of the width whatever the text, so that nothing shifts as the user types.
        self.widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show(self, figure: Figure | None) -> None:
        self.widget.setVisible(figure is not None)
        for label, text in zip(
            self._labels, (figure.label, figure.text, figure.detail) if figure else (), strict=False
        ):
            label.setText(text)


class Summary(Card):
    """The headline figures, the result in words, and where its inputs came from."""

    def __init__(self) -> None:
        self._tiles = [_Tile() for _ in range(_MOST_FIGURES)]
        self._words, self._problem = Label(wrap=True), Notice()
        self._words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._source, self._synthetic = (
            Label("", "small", "muted", wrap=True),
            Label("Synthetic data", "strong", "warn"),
        )
        figures = row(*((tile.widget, 1) for tile in self._tiles), spacing=12)
        super().__init__(
            "", figures, self._words, self._problem, None, row((self._source, 1), self._synthetic)
        )
        self.body.setSpacing(6)

    def show_findings(self, scenario: Scenario, findings: Findings) -> None:
        self.setMinimumHeight(0)
        self._show(scenario, findings.figures, "\n".join(findings.sentences))
        self._problem.say("")

    def show_problem(self, scenario: Scenario, problem: str) -> None:
        # It keeps its height, or the page would jump whenever a field is emptied to be typed anew.
        self.setMinimumHeight(self.height() if self.isVisible() else 0)
        self._show(scenario, (), "")
        self._problem.say(problem)

    def _show(self, scenario: Scenario, figures: Sequence[Figure], words: str) -> None:
        for n, tile in enumerate(self._tiles):
            tile.show(figures[n] if n < len(figures) else None)
        for label, text in ((self._words, words), (self._source, scenario.provenance)):
            label.setText(text)
            label.setVisible(bool(text))
        self._synthetic.setVisible(scenario.synthetic)


class _PictureView(ChartView):
    def __init__(self) -> None:
        super().__init__(height=130)
        self.drawing: Nomogram | IconArray | None = None

    def show_picture(self, picture: Picture) -> None:
        self.drawing = picture if isinstance(picture, Nomogram | IconArray) else None
        self.show_chart(
            picture if isinstance(picture, Chart) else None, picture if isinstance(picture, str) else ""
        )
        if self.drawing:
            self.setAccessibleName(self.drawing.title)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.drawing:
            with QPainter(self) as painter:
                self.drawing.paint(painter, QRectF(self.rect()), colors())
        else:
            super().paintEvent(event)


class PictureCard(Card):
    def __init__(self) -> None:
        self.view, self._title = _PictureView(), ElidedLabel("", "heading")
        self._hint = Label("", "small", "muted")
        super().__init__("", row((self._title, 1), self._hint), (self.view, 1))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def invite_dragging(self, hint: str) -> None:
        self._hint.setText(hint)
        self.view.setCursor(Qt.CursorShape.SizeHorCursor)

    def show_picture(self, picture: Picture) -> None:
        self.view.show_picture(picture)
        if not isinstance(picture, str):
            self._title.setText(picture.title)


class _SheetTable(Table[_Row]):
    synthetic = False

    def sheet(self, rows: Sequence[_Row] | None = None) -> Sheet:
        """What Ctrl+C copies."""
        shown = super().sheet(rows)
        return Sheet(shown.title, shown.columns, [*shown.rows, *[[SYNTHETIC]] * self.synthetic])


class TableCard(Card):
    """A `snug` one is just as tall as its rows; any other takes the space that it is given."""

    def __init__(self, *, snug: bool = True) -> None:
        self.table, self._snug = _SheetTable("Table"), snug
        super().__init__(" ", self.table)
        self.body.setSpacing(2)
        self.setSizePolicy(
            QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed if snug else QSizePolicy.Policy.Ignored
        )
        self.setMinimumHeight(0 if snug else 130)

    def show_sheet(self, sheet: Sheet, synthetic: bool) -> None:
        self.heading.setText(sheet.title)
        self.table.setAccessibleName(sheet.title)
        self.table.synthetic = synthetic
        columns = [
            Column(title, partial(_cell, place), number=place > 0, stretch=place == 0, tone=_tone)
            for place, title in enumerate(sheet.columns)
        ]
        self.table.show_rows(sheet.rows, columns)
        if self._snug:
            self.table.fit_height()

    def clear(self) -> None:
        self.table.show_rows([])


def _cell(place: int, line: _Row) -> str:
    return str(line[place])


def _tone(line: _Row) -> Tone:
    return "accent" if str(line[0]).endswith(MARK) else "text"
