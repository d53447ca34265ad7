"""Draw the manual's pictures afresh, by working the synthetic demo as a user would."""

import os
import tempfile
from contextlib import closing
from pathlib import Path

from PySide6.QtWidgets import QTabWidget

from app.gui.launch import start_application
from app.gui.navigation import Screen
from app.gui.screens.evaluation.results import Results
from app.gui.screens.exchange.importing import ImportDialog
from app.gui.widgets.theme import LIGHT, apply_theme
from app.gui.window import Window
from app.main import main as rehablens
from app.text.evaluation import pages
from db.demo import open_demo
from tests.screens import click, open_dialog, press, settle, type_in

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
ANSWERS = "1232341334" + "12" + "1010111"


def save(widget, name):
    settle()
    widget.grab().save(str(FOLDER / f"{name}.png"))


def save_dialog(window, name):
    settle()
    dialog = open_dialog(window)
    save(dialog, name)
    dialog.reject()
    window.activateWindow()


def open_client(name):
    press("Ctrl+K", "Ctrl+A")
    type_in(f"{name}\n")


def clinician(window):
    save(window, "caseload")
    open_client("Example, improved")
    save(window, "client")
    press("Ctrl+R")
    save_dialog(window, "referral")
    open_client("Example, follow-up due")
    press("Ctrl+N")
    type_in(ANSWERS + "1")
    save(window, "assessment")
    press("Ctrl+Return")
    save(window, "signed")
    window.go_to(Screen.CALCULATOR)
    save(window, "calculator")


def supervisor(window, scratch):
    screen = window.go_to(Screen.EVALUATION)
    settle()
    press("F5")
    for name, page in {"regions": pages.REGIONS, "capacity": pages.CAPACITY, "years": pages.YEARS}.items():
        screen.findChild(Results).show_page(page)
        save(window, name)
    click(screen, "Publish…")
    save_dialog(window, "publish")
    tabs = window.go_to(Screen.CLINIC).findChild(QTabWidget)
    tabs.setCurrentIndex([tabs.tabText(n) for n in range(tabs.count())].index("Instrument"))
    save(window, "instrument")
    extract = scratch / "extract.csv"
    rehablens(["demo-cohort", "--histories", "--rows", "2000", "--seed", "7", "--output", str(extract)])
    extract.write_bytes(extract.read_bytes().replace(b"SYN", b"NEW"))  # the demo has those ids
    ImportDialog(window, window.workspace, extract).open()
    save_dialog(window, "import")


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["REHABLENS_HOME"] = scratch
        apply_theme(start_application(), LIGHT)
        with closing(open_demo()) as clinic:
            window = Window(clinic)
            window.resize(1366, 768)
            window.show()
            clinician(window)
            supervisor(window, Path(scratch))
            window.close()


if __name__ == "__main__":
    main()
