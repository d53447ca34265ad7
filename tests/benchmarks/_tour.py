"""Uses the real window on a clinic, in a process of its own, and prints what it timed as JSON."""

import itertools
import json
import os
import random
import sys
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QTabBar

from app.gui.launch import WindowManager, start_application
from app.gui.navigation import Screen
from app.gui.screens.evaluation.fit_notice import FitNotice
from app.gui.widgets import jobs
from app.gui.widgets.basics import Button
from db.access.opening import open_clinic
from db.demo import open_demo
from db.records.drafts import Draft


def pause(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def until_idle():
    pause(0.002)
    while jobs.any_running():
        pause(0.002)


def key(text, code=Qt.Key.Key_A):
    """Seconds from the press until the window is painted again."""
    start = time.perf_counter()
    target = QApplication.focusWidget()
    QApplication.sendEvent(target, QKeyEvent(QKeyEvent.Type.KeyPress, code, Qt.NoModifier, text))
    for _ in range(5):  # a layout or a painting may ask for another
        QApplication.sendPostedEvents()
    return time.perf_counter() - start


def type_assessments(window, count=8):
    """The 95th percentile over whole assessments, typed at 20 keys a second with the autosave on."""
    chance, times = random.Random(1), []
    for _ in range(count):
        screen = window.go_to(Screen.ASSESSMENT)
        screen.open(Draft())
        until_idle()
        for item in (row.item for row in screen.form.rows if not row.skipped):
            times.append(key(chance.choice([*item.codes, *"0" * len(item.codes)])))
            pause(0.05)
        assert screen.view.result.similar.call is not None
    return sorted(times)[round(0.95 * len(times)) - 1]


def watched(action):
    """Seconds until the action's work is done, and the longest that the window was blocked meanwhile."""
    beats = [time.perf_counter()]
    heart = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    action()
    until_idle()
    beats.append(time.perf_counter())
    return beats[-1] - beats[0], max(after - before for before, after in itertools.pairwise(beats))


def tour(window):
    def click(name):
        next(b for b in window.findChildren(Button) if b.accessibleName() == name and b.isVisible()).click()

    def search(text):
        finder = window.go_to(Screen.CLIENTS).finder
        finder.box.setText(text)
        finder.search()

    def every_tab(screen):
        bar = next(bar for bar in window.go_to(screen).findChildren(QTabBar) if bar.isVisible())
        for place in (*filter(bar.isTabVisible, range(bar.count())), 0):
            bar.setCurrentIndex(place)
            until_idle()

    def every_list():
        chooser = window.go_to(Screen.CLIENTS).chooser
        for place in (*range(len(chooser.table.rows)), 0):
            chooser.go_to(place)
            until_idle()

    def every_page():
        from app.gui.screens.evaluation.results import Results

        results = window.go_to(Screen.EVALUATION).findChild(Results)
        for page in results.available:
            results.show_page(page)
            until_idle()

    def save(screen, button, name):
        window.go_to(screen)
        until_idle()
        click(button)
        dialog = next(each for each in window.findChildren(QFileDialog) if each.isVisible())
        path = Path(os.environ["REHABLENS_HOME"], f"{os.getpid()} {name}")
        dialog.fileSelected.emit(str(path))
        dialog.done(QFileDialog.DialogCode.Accepted)
        until_idle()
        assert path.exists()
        window.activateWindow()  # as a window manager would

    def list_ties():
        screen = window.go_to(Screen.ASSESSMENT)
        screen.open(Draft())
        until_idle()
        key("0")
        click("Show all")
        screen.view.neighbours.scrollToBottom()

    steps = {
        "Search": lambda: search("syn000123"),
        "Open a client": lambda: key("", Qt.Key.Key_Return),
        "Worklists": every_list,
        "Export a list": lambda: save(Screen.CLIENTS, "Export", "list.xlsx"),
        "List every tie": list_ties,
        "What would move it": lambda: every_tab(Screen.ASSESSMENT),
        "Calculator": lambda: every_tab(Screen.CALCULATOR),
        "Evaluate": lambda: (window.go_to(Screen.EVALUATION), until_idle(), click("Run")),
        "Evaluation's pages": every_page,
        "The technical report": lambda: save(Screen.EVALUATION, "Save report…", "report.pdf"),
        "The board's report": lambda: save(Screen.EVALUATION, "Board report…", "board.pdf"),
        "Check that the reference still fits": lambda: window.findChild(FitNotice)._check(),
        "Clinic's pages": lambda: every_tab(Screen.CLINIC),
    }
    search("warm")
    until_idle()
    return {name: watched(step) for name, step in steps.items()}


def first_estimate(desk):
    while not (hasattr(desk.window, "workspace") and desk.window.workspace.reference):
        pause(0.001)
    screen = desk.window.go_to(Screen.ASSESSMENT)
    desk.window.activateWindow()  # as a window manager would
    while QApplication.focusWidget() is None:
        pause(0.001)
    key("0")
    assert screen.view.result.similar


def open_clinic_window(location):
    from tests.benchmarks._clinics import LOGIN  # kept off the timed launch

    start_application()
    sys.excepthook = sys.__excepthook__  # a fault must show here, and not in a dialog
    desk = WindowManager(None)
    desk.show_clinic(
        open_demo(instrument=location) if location == "interrai-hc" else open_clinic(location, LOGIN)
    )
    desk.window.workspace.failed.connect(give_up)
    return desk


def give_up(message):
    """Or the tour would wait for ever."""
    print(message, file=sys.stderr, flush=True)
    os._exit(1)


def main(location, *only_keys):
    first_estimate(desk := open_clinic_window(location))
    report = {"usable": time.time()}
    pause(2)  # by when the reference's fit is being checked
    until_idle()
    report["key"] = type_assessments(desk.window)
    report["tour"] = {} if only_keys else tour(desk.window)
    desk.window.close()
    print(json.dumps(report))


if __name__ == "__main__":
    main(*sys.argv[1:])
