"""Build a folder that needs neither Python nor a network, and an archive of it, in dist/."""

import os
import platform
import shutil
import sys

import PyInstaller.__main__
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

import resources
from bundle.installer import BUILD, DIST, HERE, find_nsis, make_setup
from bundle.licences import write_licences
from core import VERSION


def main() -> None:
    BUILD.mkdir(exist_ok=True)
    icon = QImageReader(str(resources.FOLDER / "icons" / "rehablens.svg"))
    icon.setScaledSize(QSize(256, 256))
    picture = icon.read()
    for kind in ("png", "ico"):
        picture.save(str(BUILD / f"rehablens.{kind}"))
    places = ["--workpath", str(BUILD), "--distpath", str(DIST)]
    PyInstaller.__main__.run([str(HERE / "rehablens.spec"), "--noconfirm", "--log-level", "WARN", *places])

    folder = DIST / "RehabLens"
    (folder / "VERSION").write_text(f"{VERSION}\n", encoding="utf-8")
    write_licences(folder)
    if sys.platform == "linux":
        for file in (BUILD / "rehablens.png", HERE / "rehablens.desktop", HERE / "add-to-menu"):
            shutil.copy(file, folder)
    name = DIST / f"RehabLens-{VERSION}-{platform.system()}-{platform.machine()}".lower()
    print(shutil.make_archive(str(name), "zip" if os.name == "nt" else "gztar", DIST, folder.name))
    if os.name == "nt":
        nsis = find_nsis()
        print(make_setup(nsis) if nsis else "With NSIS installed, this makes a Setup.exe as well.")


if __name__ == "__main__":
    main()
