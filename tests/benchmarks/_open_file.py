"""Opens a file in the import dialog, in a process of its own, and prints how long the window was blocked."""

import sys
from pathlib import Path

from app.gui.launch import WindowManager, start_application
from db.access.opening import open_clinic
from tests.benchmarks._clinics import LOGIN
from tests.benchmarks._tour import pause, until_idle, watched


def main(location, file):
    start_application()
    sys.excepthook = sys.__excepthook__  # a fault must show here, and not in a dialog
    desk = WindowManager(None)
    desk.show_clinic(open_clinic(location, LOGIN))
    while not hasattr(desk.window, "workspace"):
        pause(0.01)
    pause(1)
    until_idle()
    from app.gui.screens.exchange.importing import ImportDialog  # as the Data tab has, by then

    print(*watched(lambda: ImportDialog(desk.window, desk.window.workspace, Path(file)).open()))
    desk.window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
