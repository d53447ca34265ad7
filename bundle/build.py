"""Build a folder that needs neither Python nor a network, and an archive of it, in dist/."""

import os
import platform
import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path

import PyInstaller.__main__
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

import resources
from bundle.licences import write_licences
from core import VERSION

HERE = Path(__file__).parent
BUILD, DIST = HERE.parent / "build", HERE.parent / "dist"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "--gnu-licences",
        type=Path,
        default=Path("/usr/share/common-licenses"),
        metavar="DIR",
        help="where the files LGPL-3 and GPL-3 are, which Qt's wheels lack (default: %(default)s)",
    )
    gnu = [parser.parse_args().gnu_licences / name for name in ("LGPL-3", "GPL-3")]
    if missing := [str(path) for path in gnu if not path.exists()]:
        parser.error(f"Qt's licence must ship with it, and {' and '.join(missing)} cannot be found.")

    BUILD.mkdir(exist_ok=True)
    icon = QImageReader(str(resources.FOLDER / "icons" / "rehablens.svg"))
    icon.setScaledSize(QSize(256, 256))
    icon.read().save(str(BUILD / "rehablens.png"))
    places = ["--workpath", str(BUILD), "--distpath", str(DIST)]
    PyInstaller.__main__.run([str(HERE / "rehablens.spec"), "--noconfirm", "--log-level", "WARN", *places])

    folder = DIST / "RehabLens"
    (folder / "VERSION").write_text(f"{VERSION}\n", encoding="utf-8")
    write_licences(folder, gnu)
    if sys.platform == "linux":
        for file in (BUILD / "rehablens.png", HERE / "rehablens.desktop", HERE / "add-to-menu"):
            shutil.copy(file, folder)
    name = DIST / f"RehabLens-{VERSION}-{platform.system()}-{platform.machine()}".lower()
    print(shutil.make_archive(str(name), "zip" if os.name == "nt" else "gztar", DIST, folder.name))


if __name__ == "__main__":
    main()
