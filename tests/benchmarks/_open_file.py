"""Opens a file in the import dialog, in a process of its own, and prints how long the window was blocked."""

import sys
from pathlib import Path

from tests.benchmarks._tour import open_clinic_window, pause, until_idle, watched


def main(location, file):
    desk = open_clinic_window(location)
    pause(2)
    until_idle()
    from app.gui.screens.exchange.importing import ImportDialog  # as the Data tab has, by then

    print(*watched(lambda: ImportDialog(desk.window, desk.window.workspace, Path(file)).open()))
    desk.window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
