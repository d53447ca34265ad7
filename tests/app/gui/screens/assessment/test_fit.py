"""Nothing that matters is cut off, in a window of any usual size."""

from dataclasses import replace
from datetime import date

from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QLabel

from app.gui.navigation import Screen
from app.gui.widgets.live_label import LiveLabel
from core.records.synthetic.simulation import simulate
from db.analysis.references import publish_default
from db.records.drafts import Draft
from db.transfer.imports import import_cohort
from tests.screens import settle, text_of, type_in
from tests.visits import new_client, visit

SIZES = (1366, 768), (1100, 700), (910, 512)


def test_the_birth_date_is_whole_beside_any_name(open_window, clinic):
    client = new_client(clinic, "7" * 30, "Maria de los Ángeles " * 5, date(1940, 2, 29))
    record, window = visit(clinic, client), open_window(clinic)
    screen = window.go_to(Screen.ASSESSMENT)
    for subject in (record, Draft(client)):
        screen.open(subject)
        for size in SIZES:
            window.resize(*size)
            settle()
            (born,) = (label for label in screen.findChildren(QLabel) if "1940-02-29" in label.text())
            seen = born.visibleRegion().boundingRect()
            assert seen.width() >= born.fontMetrics().horizontalAdvance(born.text())


def test_wrapped_text_has_room_for_every_line(open_window, clinic):
    import_cohort(clinic, replace(simulate(600), synthetic=False), "history.csv")
    publish_default(clinic)
    window = open_window(clinic)
    screen = window.go_to(Screen.ASSESSMENT)
    for size, codes in zip(SIZES, ("0", "60606060611", "1111111"), strict=True):
        window.resize(*size)
        type_in(codes)
        labels = [
            label for label in screen.view.findChildren(LiveLabel) if label.isVisible() and label.text()
        ]
        assert len(labels) >= 9
        for label in labels:
            room = QRect(0, 0, label.width(), 0)
            needed = label.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, label.text())
            assert label.height() >= needed.height(), label.text()


def test_a_signed_record_shows_its_last_answer_and_speaks_of_its_own_time(open_window, clinic):
    record = visit(clinic, new_client(clinic, "7", "Margaret Anne O'Sullivan-Tremblay", date(1940, 2, 29)))
    window = open_window(clinic)
    window.resize(1366, 749)  # what a title bar leaves of a laptop's screen
    screen = window.go_to(Screen.ASSESSMENT)
    screen.open(record)
    settle()
    last = screen.form.rows[-1]
    assert last.visibleRegion().boundingRect() == last.rect()
    assert "No reference had been published yet." in text_of(screen)
