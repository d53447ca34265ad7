"""What one method learned: what each answer counts for, its gallery or its rule."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from app.gui.screens.instrument.review import review_correction
from app.gui.screens.learned.effects import effects_panel
from app.gui.screens.learned.gallery import GalleryPanel
from app.gui.widgets.basics import Button, Card, Label, Notice, column, panel, row, scrolling
from app.gui.widgets.dialogs import choose_target
from app.gui.widgets.result_table import ResultTableView
from app.gui.widgets.synthetic import is_synthetic
from app.gui.workspace import Workspace
from app.text.prediction import learned as words
from core.errors import UserError
from core.instruments.instrument import Instrument, Rule
from core.prediction.methods.learned import FoundRule, Gallery, Learned, Regression
from core.prediction.points.search import Nearness
from core.saving import save_bytes


class LearnedView(QWidget):
    """It scrolls by itself, so give it the room and no scroll area."""

    def __init__(self, workspace: Workspace | None = None) -> None:
        """With a workspace, a rule that was found can be adopted."""
        super().__init__()
        self._workspace = workspace
        self._page: QWidget = Label()
        self._pages = column(self._page)
        self.setLayout(self._pages)

    def show_learned(self, instrument: Instrument, learned: Learned) -> None:
        self._page.hide()
        self._page.deleteLater()
        self._page = _page(instrument, learned, self._workspace)
        self._pages.addWidget(self._page)


class RulePanel(QWidget):
    def __init__(self, instrument: Instrument, learned: FoundRule, workspace: Workspace | None) -> None:
        super().__init__()
        self._workspace, self._worded = workspace, partial(words.worded, instrument, learned.rule)
        self._name = f"{instrument.id}-found-rule"
        self._file = partial(words.instrument_file, instrument, learned)
        self.notice = Notice()
        table = words.accuracy(instrument, learned)
        accuracy = ResultTableView(table.title)
        accuracy.show_table(table)
        accuracy.fit_height()
        cards = [
            (_rule_card(instrument, rule, title, () if rule == instrument.protocol else self._actions()), 1)
            for rule, title in words.rule_titles(instrument, learned).items()
        ]
        self.setLayout(column(self.notice, scrolling(column(Card("", accuracy), row(*cards), None))))

    def _actions(self) -> tuple[Button, ...]:
        export = Button("Export as an instrument…", self._choose_target)
        return (export, Button("Adopt…", self._adopt)) if self._workspace else (export,)

    def _adopt(self) -> None:
        assert self._workspace
        review_correction(
            self, self._workspace, replace(self._workspace.clinic.instrument, protocol=self._worded())
        )

    def _choose_target(self) -> None:
        choose_target(self, self._name, {"toml": "Instrument"}, self._export)

    def _export(self, path: Path) -> None:
        try:
            save_bytes(self._file(synthetic=is_synthetic(self)), path)
        except UserError as error:
            self.notice.say(str(error), "bad")
        else:
            self.notice.say(words.RULE_SAVED.format(file=path.name), "good")


def _page(instrument: Instrument, learned: Learned, workspace: Workspace | None) -> QWidget:
    body: QWidget
    match learned:
        case Nearness() | Regression():
            intervals = isinstance(learned, Regression)
            body = effects_panel(instrument, learned.points, intervals=intervals)
        case Gallery():
            body = GalleryPanel(instrument, learned)
        case FoundRule():
            body = RulePanel(instrument, learned, workspace)
    title, text = words.introduction(instrument, learned)
    return panel(column(Label(title, "heading"), Label(text, tone="muted", wrap=True), (body, 1)))


def _rule_card(instrument: Instrument, rule: Rule, title: str, actions: tuple[Button, ...]) -> Card:
    card = Card(title, extras=actions)
    card.heading.setMinimumHeight(30)  # level with a neighbour that has the button
    for needs, answers in words.clauses(instrument, rule):
        card.body.addLayout(
            column(Label(needs, "strong"), Label(words.bulleted(answers), wrap=True), spacing=2)
        )
    card.body.addStretch(1)
    return card
