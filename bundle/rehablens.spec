# PyInstaller's recipe. Run it through `python run.py bundle`.
import re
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
    hiddenimports=[*collect_submodules("app"), *collect_submodules("db"), "alembic.context", "alembic.op", "psycopg_binary", "sqlcipher3"],
    # Alembic reads its migrations as files.
    datas=[(str(root / name), name) for name in ("resources", "docs", "db/migrations")],
    excludes=["PIL", "PySide6.QtNetwork", "faiss", "hypothesis", "matplotlib", "mypy", "pytest", "readline", "scipy", "setuptools", "sklearn", "statsmodels", "tkinter"],
)
# Windows has its own C runtime. Qt's hooks bring the rest, which a program of widgets, in English, never uses.
unused = re.compile(r"api-ms-win-|ucrtbase|opengl32sw|Qt6(Network|OpenGL|Pdf|Qml|Quick|VirtualKeyboard|EglFS)|PySide6/(Qt/)?translations|q(pdf|tiff|webp|tga|wbmp|gif|icns|jpeg|direct2d|minimal|eglfs|vnc|tuiotouch)|egldeviceintegrations")
analysis.binaries, analysis.datas = (
    [entry for entry in entries if not unused.search(Path(entry[0]).as_posix())] for entries in (analysis.binaries, analysis.datas)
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
