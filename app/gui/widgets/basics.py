"""Labels, cards, buttons and layouts. All of them show text as text, never as markup."""

import html
from collections.abc import Callable, Collection
from typing import Literal

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from app.gui.widgets.theme import Tone

TextKind = Literal["body", "title", "figure", "heading", "strong", "small"]
ButtonKind = Literal["plain", "primary", "danger", "link", "page"]
# In a row or column: a widget or layout, either with a stretch factor, or None for empty stretch.
Piece = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def application() -> QApplication:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    return app


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Qt reads a tooltip as HTML."""
    return f"<span style='white-space: pre-wrap'>{html.escape(text)}</span>" if text else ""


def caption(text: str) -> str:
    """Qt reads & in a button, tab or menu as marking a shortcut."""
    return text.replace("&", "&&")


class Label(QLabel):
    def __init__(
        self, text: str = "", kind: TextKind = "body", tone: Tone = "text", *, wrap: bool = False
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        self.setProperty("kind", kind)
        self.setProperty("tone", tone)

    def say(self, text: str, tone: Tone | None = None) -> None:
        self.setText(text)
        if tone:
            restyle(self, "tone", tone)


def small_print(text: str = "") -> Label:
    return Label(text, "small", "muted", wrap=True)


class ElidedLabel(Label):
    """One line that gives way when space is short, for text of any length such as a name."""

    def __init__(self, text: str = "", kind: TextKind = "body", tone: Tone = "text") -> None:
        super().__init__(text, kind, tone)
        self.setMinimumWidth(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        space = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, space.width() + 1)
        self.setToolTip("" if shown == self.text() else tooltip(self.text()))
        with QPainter(self) as painter:
            painter.drawText(space, self.alignment(), shown)


class Notice(Label):
    """A message in a tinted box, hidden while it has nothing to say."""

    def __init__(self, text: str = "", tone: Tone = "accent") -> None:
        super().__init__(text, tone=tone, wrap=True)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        if not text:
            self.hide()

    def say(self, text: str, tone: Tone | None = None) -> None:
        super().say(text, tone)
        self.setHidden(not text)


class Button(QPushButton):
    """Connect it to a method: a lambda that holds the parent would keep it alive in a cycle."""

    def __init__(
        self, text: str, action: Callable[[], object] | None = None, kind: ButtonKind = "plain"
    ) -> None:
        super().__init__()
        self.rename(text)
        self.setProperty("kind", kind)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if action:
            self.clicked.connect(action)

    def rename(self, text: str) -> None:
        self.setText(caption(text))
        self.setAccessibleName(text)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Not a press: the first click may have put this button, such as Sign, under the pointer."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter acts on the button that shows the focus, and not on the dialog's default.
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


def shortcut(button: QPushButton, keys: str, why: str = "") -> QPushButton:
    """Give a button its keys, and a tooltip that tells of them."""
    # The button's own shortcut would act only after an animation, by when the next key is typed.
    QShortcut(QKeySequence(keys), button, button.click)
    shown = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
    button.setToolTip(f"{why or button.accessibleName()} ({shown})")
    return button


class Card(QFrame):
    """A panel with an optional heading, and `extras` at the heading's right."""

    def __init__(self, title: str, *pieces: Piece, extras: tuple[Piece, ...] = ()) -> None:
        super().__init__()
        self.heading = Label(title, "heading")
        head = [row(self.heading, None, *extras)] if title else []
        if not title:
            self.heading.setParent(self)  # an orphan could be finalised on a worker
            self.heading.hide()
        self.body = column(*head, *pieces, margin=12)
        self.setLayout(self.body)


def row(*pieces: Piece, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _fill(QHBoxLayout(), pieces, spacing, margin)


def column(*pieces: Piece, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _fill(QVBoxLayout(), pieces, spacing, margin)


def form(*fields: QWidget, required: Collection[QWidget] = ()) -> QFormLayout:
    """Inputs, each beside its accessible name."""
    layout = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for field in fields:
        label = Label(field.accessibleName())
        if field in required:
            label.setText(f"{field.accessibleName()} (required)")
            (field.focusProxy() or field).setAccessibleDescription("Required")
        label.setMinimumHeight(28)
        layout.addRow(label, field)
    return layout


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout, name: str = "") -> QScrollArea:
    """Scrolls when the window is too small for it. With a `name`, it takes the keys that scroll."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus if name else Qt.FocusPolicy.NoFocus)
    area.setAccessibleName(name)
    fill_scrolling(area, layout)
    return area


def fill_scrolling(area: QScrollArea, layout: QLayout) -> None:
    content = panel(layout)
    content.setObjectName("content")  # by which the style sheet makes it transparent
    area.setWidget(content)


class Lazy(QWidget):
    """A tab that is built when it is first shown, so that its screen opens at once."""

    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build, self._holder = build, column()
        self.setLayout(self._holder)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._holder.count():
            self._holder.addWidget(content := self._build())
            content.show()


class Viewport(QScrollArea):
    """Gives a screen all of its room, and scrolls only if that is less than the least it can do with."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def hold(self, screen: QWidget) -> None:
        self.setWidget(screen)
        screen.setAutoFillBackground(False)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest) and (screen := self.widget()):
            screen.resize(self.viewport().size().expandedTo(screen.minimumSizeHint()))
        return super().viewportEvent(event)


def _fill(layout: QBoxLayout, pieces: tuple[Piece, ...], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for piece in pieces:
        part, stretch = piece if isinstance(piece, tuple) else (piece, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, stretch)
        else:
            layout.addLayout(part, stretch)
    return layout
