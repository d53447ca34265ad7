import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QTableView

from app.gui.screens.calculator.screen import CalculatorScreen
from app.gui.widgets.inputs import Field
from tests.screens import named, settle, text_of


class User:
    """Works the calculator by what things are called."""

    def __init__(self, qtbot, workspace):
        self.qtbot, self.screen = qtbot, CalculatorScreen(workspace)
        qtbot.addWidget(self.screen)
        self.screen.resize(1200, 735)
        self.screen.show()
        settle()

    def field(self, name):
        [field] = [f for f in self.screen.findChildren(Field) if f.accessibleName() == name and f.isVisible()]
        return field

    def type(self, entries):
        for name, text in entries.items():
            edit = self.field(name).edit
            edit.selectAll()
            self.qtbot.keyClick(edit, Qt.Key.Key_Delete)
            self.qtbot.keyClicks(edit, text)
        settle()

    def press(self, name, within=None):
        named(within or self.screen, name, QAbstractButton).click()
        settle()

    def choose(self, name, text):
        choice = named(self.screen, name, QComboBox)
        assert choice.findText(text) >= 0
        choice.setCurrentText(text)
        settle()

    def menu(self, name):
        return {
            action.text(): action for action in named(self.screen, name, QAbstractButton).menu().actions()
        }

    def pick(self, menu, item):
        self.menu(menu)[item].trigger()
        settle()

    def tab(self, name):
        tabs = self.screen.tabs
        tabs.setCurrentIndex([tabs.tabText(n) for n in range(tabs.count())].index(name))
        settle()

    def table(self, name):
        return [" | ".join(row) for row in named(self.screen, name, QTableView).sheet().rows]

    def figure(self, label):
        lines = self.text.split("\n")
        return lines[lines.index(label) + 1]

    def copy(self):
        self.press("Copy")
        return QApplication.clipboard().text()

    @property
    def text(self):
        return text_of(self.screen.page.summary)


@pytest.fixture
def make_user(qtbot):
    return lambda workspace: User(qtbot, workspace)


@pytest.fixture
def user(make_user, workspace):
    return make_user(workspace)
