"""Runs `rehablens --demo`, types a first answer, and prints the time at which its estimate was shown."""

import sys
import time
from importlib import import_module

from app.main import main


def use():
    from app.gui.launch import WindowManager
    from tests.benchmarks._tour import first_estimate

    sys.excepthook = sys.__excepthook__  # a fault must show here, and not in a dialog
    first_estimate(desk := QApplication.instance().findChild(WindowManager))
    print(time.time())
    desk.window.close()
    return 0


if __name__ == "__main__":
    import_module("app.gui")  # which brings in Qt, as it does for the command
    from PySide6.QtWidgets import QApplication

    QApplication.exec = staticmethod(use)
    sys.exit(main(["--demo"]))
