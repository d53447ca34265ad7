"""The manual, offline."""

from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QKeyEvent,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtWidgets import QListWidget, QTextBrowser, QTextEdit, QWidget

from app.gui.widgets.basics import column, panel, row, small_print
from app.gui.widgets.dialogs import Dialog
from app.gui.widgets.inputs import TextInput
from app.gui.widgets.theme import colors
from app.text.manual import FOUND, MANUAL, PAGES, Section, anchor, find_sections, page_file
from core import VERSION
from core.numbers import counted


class Help(Dialog):
    def __init__(self, parent: QWidget) -> None:
        self._listed: list[Section] = []
        self._words: list[str] = []
        self.box = TextInput("Search the manual", hint="Search the manual")
        self.contents, self.page = QListWidget(), QTextBrowser(openLinks=False)
        self.contents.setAccessibleName("Pages of the manual")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.setWordWrap(True)
        self.contents.setSpacing(3)
        self.page.setAccessibleName("Manual")
        self.page.document().setDocumentMargin(18)
        self._found = small_print()
        side = panel(column(self.box, (self.contents, 1), self._found))
        side.setFixedWidth(220)
        super().__init__(parent, f"RehabLens {VERSION}", (row(side, (self.page, 1)), 1))
        self.resize(QSize(1020, 660).boundedTo(self.screen().availableSize() * 0.92))
        self.contents.currentRowChanged.connect(self._show)
        self.page.anchorClicked.connect(self._follow)
        self.box.textChanged.connect(self._search)
        QShortcut(QKeySequence.StandardKey.Find, self, self.box.setFocus)
        self._search()

    def turn_to(self, name: str) -> None:
        if name in PAGES:
            self.box.clear()
            self.contents.setCurrentRow(list(PAGES).index(name))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self._words and self._listed:
            self.contents.setCurrentRow((self.contents.currentRow() + 1) % len(self._listed))

    def _search(self) -> None:
        self._words = words = self.box.text().lower().split()
        self.contents.clear()
        self.page.setExtraSelections([])
        if words:
            self._listed = find_sections(words)
            self.contents.addItems([f"{each.heading}\n    {PAGES[each.page]}" for each in self._listed])
            self._found.setText(FOUND.format(sections=counted(len(self._listed), "section")))
            self.contents.setCurrentRow(0)
        else:
            self._listed = [Section(page, 0, title) for page, title in PAGES.items()]
            self.contents.addItems(list(PAGES.values()))
            self._found.setText("")

    def _show(self, place: int) -> None:
        if place < 0:
            return
        section, document = self._listed[place], self.page.document()
        self.page.setSource(QUrl.fromLocalFile(page_file(section.page)))
        _give_air(document)
        _fit_pictures(self.page)
        self.page.setExtraSelections([mark for word in self._words for mark in _marks(document, word)])
        self._scroll_to(_headings(document)[section.place])

    def _scroll_to(self, heading: QTextBlock) -> None:
        top = self.page.document().documentLayout().blockBoundingRect(heading).top() - 12
        self.page.verticalScrollBar().setValue(round(top) if heading.blockNumber() else 0)

    def _follow(self, link: QUrl) -> None:
        """Only within the manual: nothing here opens the network."""
        self.turn_to(link.fileName().removesuffix(".md"))
        for heading in _headings(self.page.document()):
            if anchor(heading.text()) == link.fragment():
                self._scroll_to(heading)


def _headings(document: QTextDocument) -> list[QTextBlock]:
    blocks = map(document.findBlockByNumber, range(document.blockCount()))
    return [block for block in blocks if block.blockFormat().headingLevel()]


def _marks(document: QTextDocument, word: str) -> Iterator[QTextEdit.ExtraSelection]:
    look, cursor = QTextCharFormat(), QTextCursor(document)
    look.setBackground(colors().qt("warn", 0.3))
    while len(word) > 1 and not (cursor := document.find(word, cursor)).isNull():
        mark: Any = QTextEdit.ExtraSelection()
        mark.cursor, mark.format = cursor, look
        yield mark


def _fit_pictures(page: QTextBrowser) -> None:
    """Qt would show a screenshot at full size, or shrink it without smoothing."""
    document, sharpness = page.document(), page.devicePixelRatio()
    room = round((page.width() - 3 * document.documentMargin()) * sharpness)
    for look in document.allFormats():
        if look.isImageFormat():
            name = look.toImageFormat().name()
            picture = QImage(str(MANUAL / name))
            picture = picture.scaledToWidth(
                min(room, picture.width()), Qt.TransformationMode.SmoothTransformation
            )
            picture.setDevicePixelRatio(sharpness)
            document.addResource(
                QTextDocument.ResourceType.ImageResource, document.baseUrl().resolved(name), picture
            )
    document.markContentsDirty(0, document.characterCount())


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
    window.show()  # first, so that pictures are fitted to its real width
    window.turn_to(page)
    window.raise_()
    window.activateWindow()
    window.box.setFocus()
