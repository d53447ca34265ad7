"""Draw the manual's pictures afresh, by working the synthetic demo as a user would. It needs Poppler."""

import os
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from PySide6.QtCore import QRect
from PySide6.QtWidgets import QTabWidget

from app.gui.launch import start_application
from app.gui.navigation import Screen
from app.gui.screens.clinic.merging import MergeDialog
from app.gui.screens.evaluation.results import Results
from app.gui.screens.evaluation.settings import SettingsBar
from app.gui.screens.exchange.importing import ImportDialog
from app.gui.widgets.theme import LIGHT, apply_theme
from app.gui.window import Window
from app.main import main as rehablens
from app.text.evaluation import pages
from db.access.accounts import add_account
from db.access.opening import open_clinic
from db.demo import open_demo
from db.engine.keys import Login
from tests.screens import click, open_dialog, pick_file, press, settle, type_in

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
ANSWERS = "1232341334" + "12" + "1010111"
LOGIN = Login("supervisor", "placeholder password")


def save(widget, name, height=None):
    settle()
    widget.grab(QRect(0, 0, widget.width(), height or widget.height())).save(str(FOLDER / f"{name}.png"))


def save_dialog(window, name):
    settle()
    dialog = open_dialog(window)
    save(dialog, name)
    dialog.reject()
    window.activateWindow()


def show_tab(parent, caption):
    for tabs in parent.findChildren(QTabWidget):
        for place in range(tabs.count()):
            if tabs.tabText(place) == caption:
                tabs.setCurrentIndex(place)
                settle()
                return tabs
    raise LookupError(caption)


def command(line, *more):
    assert not rehablens([*line.split(), *map(str, more)])


def open_client(name):
    press("Ctrl+K", "Ctrl+A")
    type_in(f"{name}\n")


def clinician(window):
    save(window, "caseload")
    open_client("Example, improved")
    save(window, "client")
    press("Ctrl+R")
    save_dialog(window, "referral")
    press("Ctrl+D")
    save_dialog(window, "discharge")
    open_client("Example, follow-up due")
    press("Ctrl+N")
    type_in(ANSWERS + "1")
    save(window, "assessment")
    save(show_tab(window, "Forecast").parentWidget(), "forecast")
    press("Ctrl+Return")
    show_tab(window, "The nearest")
    save(window, "signed")
    window.go_to(Screen.CALCULATOR)
    save(window, "calculator")


def supervisor(window, scratch):
    screen = window.go_to(Screen.EVALUATION)
    settle()
    press("F5")
    shown = {
        "regions": pages.REGIONS,
        "capacity": pages.CAPACITY,
        "years": pages.YEARS,
        "practice": pages.PRACTICE,
    }
    for name, page in shown.items():
        screen.findChild(Results).show_page(page)
        save(window, name)
    click(screen, "Board report…")
    pick_file(window, scratch / "board.pdf")
    subprocess.check_call(
        ["pdftoppm", "-png", "-singlefile", "-r", "80", scratch / "board.pdf", FOLDER / "board"]
    )
    screen.findChild(SettingsBar).k.set_text("50")  # so that the new reference differs
    click(screen, "Run")
    click(screen, "Publish…")
    save_dialog(window, "publish")

    screen = window.go_to(Screen.CLINIC)
    show_tab(screen, "Caseloads")
    save(window, "cover")
    show_tab(screen, "Instrument")
    click(screen, "Cut points…")
    save_dialog(window, "instrument")
    ImportDialog(window, window.workspace, scratch / "extract.csv").open()
    save_dialog(window, "import")


def upkeep(window, scratch):
    """What the demo lacks, having no passwords."""
    for name in ("physio", "occupational"):
        add_account(window.workspace.clinic, name, "clinician", LOGIN.password)
    screen = window.go_to(Screen.CLINIC)
    show_tab(screen, "Accounts")
    save(window, "accounts")
    show_tab(screen, "Backups")
    save(window, "backups", height=270)  # the rest names the scratch folder
    MergeDialog(window, window.workspace.clinic, scratch / "north.rlbackup").open()
    type_in(f"{LOGIN.password}\n")
    save_dialog(window, "merge")


def prepare(scratch):
    """An extract, an empty clinic, and the backup of a workstation that imported the extract."""
    extract = scratch / "extract.csv"
    command("demo-cohort --histories --rows 2000 --seed 7 --output", extract)
    extract.write_bytes(extract.read_bytes().replace(b"SYN", b"NEW"))  # the demo has those ids
    for name in ("Main", "North"):
        command(f"init --synthetic --name {name} --user {LOGIN.name} --clinic", scratch / name)
    command(f"import --user {LOGIN.name} --clinic", scratch / "North", extract)
    command(f"backup --user {LOGIN.name} --clinic", scratch / "North", scratch / "north.rlbackup")


@contextmanager
def window_on(clinic):
    with closing(clinic), closing(Window(clinic)) as window:
        window.resize(1366, 768)
        window.show()
        settle()
        yield window


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(REHABLENS_HOME=home, REHABLENS_PASSWORD=LOGIN.password)
        apply_theme(start_application(), LIGHT)
        prepare(scratch := Path(home))
        with window_on(open_demo()) as window:
            clinician(window)
            supervisor(window, scratch)
        with window_on(open_clinic(str(scratch / "Main"), LOGIN)) as window:
            upkeep(window, scratch)


if __name__ == "__main__":
    main()
