"""Pack the Windows bundle in dist/ as a Setup.exe. NSIS does that on Linux as well as on Windows."""

import os
import shutil
import subprocess
from pathlib import Path

from core import VERSION

HERE = Path(__file__).resolve().parent
BUILD, DIST = HERE.parent / "build", HERE.parent / "dist"
SETUP = DIST / f"RehabLens-{VERSION}-Setup.exe"


def find_nsis() -> str | None:
    # Its own installer does not put it on the path.
    return shutil.which("makensis") or shutil.which(
        "makensis", path=os.path.expandvars(r"%ProgramFiles(x86)%\NSIS")
    )


def make_setup(nsis: str) -> Path:
    values = {
        "VERSION": VERSION,
        "BUNDLE": DIST / "RehabLens",
        "ICON": BUILD / "rehablens.ico",
        "SETUP": SETUP,
    }
    if os.name != "nt":
        values["TARGET"] = "amd64-unicode"  # which a 64-bit Wine can run; NSIS for Windows has only 32 bits
    subprocess.run(
        [nsis, "-V2", *(f"-D{name}={value}" for name, value in values.items()), HERE / "setup.nsi"],
        check=True,
    )
    return SETUP


if __name__ == "__main__":
    print(make_setup(find_nsis() or "makensis"))
