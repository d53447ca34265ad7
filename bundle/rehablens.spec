# PyInstaller's recipe. Run it through `python run.py bundle`.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

from core import VERSION

root = Path(SPECPATH).parent
icon = None if sys.platform == "linux" else str(root / "build" / "rehablens.png")

analysis = Analysis(
    [str(root / "app" / "__main__.py")],
    pathex=[str(root)],
    # Commands and screens are imported by name, and so are these by their libraries.
    hiddenimports=[*collect_submodules("app"), *collect_submodules("db"), "alembic.context", "alembic.op", "psycopg_binary", "sqlcipher3", "tomli_w"],
    # Alembic reads its migrations as files.
    datas=[(str(root / name), name) for name in ("resources", "docs", "db/migrations")],
    excludes=["PIL", "PySide6.QtNetwork", "faiss", "hypothesis", "matplotlib", "mypy", "pytest", "readline", "sklearn", "tkinter"],
)
modules = PYZ(analysis.pure)


def program(name, console):
    return EXE(modules, analysis.scripts, name=name, console=console, icon=icon, exclude_binaries=True)


# On Windows and macOS one program cannot both print to a terminal and open without one.
programs = [program("rehablens", console=True)]
if sys.platform != "linux":
    programs.insert(0, program("RehabLens Window", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="RehabLens")
if sys.platform == "darwin":
    BUNDLE(folder, name="RehabLens.app", icon=icon, version=VERSION, info_plist={"LSBackgroundOnly": False})
