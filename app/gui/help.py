"""The manual, offline."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

import resources
from app.gui.widgets.basics import row
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.theme import colors
from core import VERSION

MANUAL = resources.FOLDER.parent / "docs"
PAGES = {
    "clinician": "For the clinician",
    "calculator": "The calculator",
    "supervisor": "For the supervisor",
    "files": "Cohort files",
    "method": "The method",
    "other-methods": "Other methods",
    "instruments": "Instruments",
    "security": "Security and backups",
    "workstations": "Many workstations",
    "commands": "Commands",
}


class Help(Dialog):
    def __init__(self, parent: QWidget) -> None:
        self.contents, self.page = QListWidget(), QTextBrowser(openLinks=False)
        self.contents.setAccessibleName("Pages of the manual")
        self.contents.addItems(list(PAGES.values()))
        self.contents.setFixedWidth(170)
        self.contents.setSpacing(3)
        self.page.setAccessibleName("Manual")
        self.page.document().setDocumentMargin(18)
        super().__init__(parent, f"RehabLens {VERSION}", (row(self.contents, (self.page, 1)), 1))
        self.resize(980, 660)
        self.contents.currentRowChanged.connect(self._show)
        self.page.anchorClicked.connect(self._follow)

    def turn_to(self, name: str) -> None:
        if name in PAGES:
            self.contents.setCurrentRow(list(PAGES).index(name))

    def _show(self, place: int) -> None:
        self.page.setSource(QUrl.fromLocalFile(MANUAL / f"{list(PAGES)[place]}.md"))
        _give_air(self.page.document())

    def _follow(self, link: QUrl) -> None:
        """Only to other pages: nothing here opens the network."""
        self.turn_to(link.fileName().removesuffix(".md"))


def _give_air(document: QTextDocument) -> None:
    """Qt sets Markdown with no space between paragraphs, and no style sheet reaches it."""
    block = document.begin()
    while block.isValid():
        cursor, layout = QTextCursor(block), block.blockFormat()
        if not cursor.currentTable() and not layout.nonBreakableLines():
            layout.setTopMargin(20 if layout.headingLevel() else 2 if block.textList() else 8)
            layout.setBottomMargin(2 if block.textList() else 8)
            cursor.setBlockFormat(layout)
        block = block.next()
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            look = table.format()
            look.setBorderStyle(look.BorderStyle.BorderStyle_Solid)
            look.setBorderBrush(colors().qt("border"))
            look.setTopMargin(8)
            look.setBottomMargin(8)
            table.setFormat(look)


def show_help(parent: QWidget, page: str) -> None:
    window = parent.findChild(Help) or Help(parent)
    window.turn_to(page)
    window.show()
    window.raise_()
