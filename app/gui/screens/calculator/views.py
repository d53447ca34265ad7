"""The parts of a page that show a result."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from app.charts.painting import Picture
from app.gui.widgets.basics import Card, ElidedLabel, Label, Notice, column, panel, row, small_print
from app.gui.widgets.chart_view import ChartView
from app.gui.widgets.live_label import SelectableLabel
from app.text.calculator.findings import Figure, Findings
from app.text.calculator.scenario import provenance
from app.text.synthetic import LABEL
from core.bayes.inputs import Inputs
from core.bayes.scenario import Scenario

_MOST_FIGURES = 6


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
        self._words, self._problem = SelectableLabel(), Notice()
        self._source = small_print()
        self._synthetic = Label(LABEL, "strong", "warn")
        figures = row(*((tile.widget, 1) for tile in self._tiles), spacing=12)
        super().__init__(
            "", figures, self._words, self._problem, None, row((self._source, 1), self._synthetic)
        )
        self.body.setSpacing(6)
        self.body.setContentsMargins(12, 9, 12, 9)

    def show_findings(self, scenario: Scenario[Inputs], findings: Findings) -> None:
        self.setMinimumHeight(0)
        self._show(scenario, findings.figures, "\n".join(findings.sentences))
        self._problem.say("")

    def show_problem(self, scenario: Scenario[Inputs], problem: str) -> None:
        # It keeps its height, or the page would jump whenever a field is emptied to be typed anew.
        self.setMinimumHeight(self.height() if self.isVisible() else 0)
        self._show(scenario, (), "")
        self._problem.say(problem)

    def _show(self, scenario: Scenario[Inputs], figures: Sequence[Figure], words: str) -> None:
        for n, tile in enumerate(self._tiles):
            tile.show(figures[n] if n < len(figures) else None)
        for label, text in ((self._words, words), (self._source, provenance(scenario))):
            label.setText(text)
            label.setVisible(bool(text))
        self._synthetic.setVisible(scenario.synthetic)


class PictureCard(Card):
    def __init__(self) -> None:
        self.view, self._title = ChartView(height=130), ElidedLabel("", "heading")
        self._hint = Label("", "small", "muted")
        super().__init__("", row((self._title, 1), self._hint), (self.view, 1))
        self.body.setSpacing(4)
        self.body.setContentsMargins(12, 9, 12, 6)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(175)

    def invite_dragging(self, hint: str, drag: Callable[[float], None]) -> None:
        self.view.dragged.connect(drag)
        self._hint.setText(hint)
        self.view.setCursor(Qt.CursorShape.SizeHorCursor)

    def show_picture(self, picture: Picture | str) -> None:
        if isinstance(picture, str):
            self.view.show_chart(None, picture)
        else:
            self.view.show_chart(picture)
            self._title.setText(picture.title)
