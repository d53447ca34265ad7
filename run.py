"""Run RehabLens from a checkout, with nothing but Python. The first run makes .venv and installs into it.

python run.py [ARGUMENTS]   the window, or any `rehablens` command
python run.py test          the tests
python run.py lint          ruff, mypy and the import rules
python run.py benchmark     speed, side by side with the peers
python run.py pictures      the manual's screenshots, afresh
python run.py bundle        a folder that runs without Python; on Windows, a Setup.exe too
"""

from __future__ import annotations  # so that an old Python gets as far as the message

import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# Each task's extras, and its commands. Further arguments go to the last.
TASKS = {
    "test": ("test,postgresql", ["pytest -n auto --dist worksteal"]),
    "lint": (
        "lint,postgresql",
        ["ruff check", "ruff format --check", "mypy", "lint-imports"],
    ),
    "benchmark": ("benchmark,test", ["python -m tests.benchmarks"]),
    "pictures": ("test", ["python -m tests.pictures"]),
    "bundle": ("bundle,postgresql", ["python -m bundle.build"]),
}


def main(arguments: list[str]) -> int:
    if reason := unsupported():
        sys.exit(reason)
    if not arguments or arguments[0] not in TASKS:
        install("")
        provide_qt_libraries(window=not arguments or arguments[0].startswith(("--demo", "--clinic")))
        return subprocess.call([PYTHON.with_name("rehablens"), *arguments])
    extras, steps = TASKS[arguments[0]]
    install(extras)
    provide_qt_libraries(window=arguments[0] == "bundle")
    commands = [step.split() for step in steps]
    commands[-1] += arguments[1:]
    codes = [subprocess.call([PYTHON.with_name(program), *rest], cwd=ROOT) for program, *rest in commands]
    return int(any(codes))


def unsupported() -> str:
    """Why the versions in constraints.txt cannot be installed here, if they cannot."""
    if not (3, 11) <= sys.version_info[:2] <= (3, 14) or sys.maxsize < 2**32:
        return f"RehabLens needs a 64-bit Python 3.11 to 3.14. This is {platform.python_version()}."
    if sys.platform == "darwin" and (platform.machine() != "arm64" or release(platform.mac_ver()[0]) < [14]):
        return "On a Mac, RehabLens needs Apple silicon, a Python built for it, and macOS 14 or later."
    if sys.platform == "linux" and release(platform.libc_ver()[1]) < [2, 34]:
        return "On Linux, RehabLens needs glibc 2.34 or later, as in Debian 12, Ubuntu 22.04 or RHEL 9."
    return ""


def release(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


def install(extras: str) -> None:
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    done = VENV / f"installed-{hashlib.sha256(wanted + extras.encode() + bytes(ROOT)).hexdigest()[:16]}"
    # The Python that it was made from may since have been removed or replaced.
    alive = PYTHON.exists() and not subprocess.call([PYTHON, "-c", "import pip"], stderr=subprocess.DEVNULL)
    if done.exists() and alive:
        return
    print("Installing into .venv. This takes a minute, once.", file=sys.stderr)
    # One in which nothing was ever installed may be half made, or of a Python that did not suit.
    usable = alive and any(VENV.glob("installed-*"))
    if not usable and subprocess.call([sys.executable, "-m", "venv", "--clear", VENV]):
        sys.exit("Python could not make an environment. On Debian: sudo apt-get install python3-venv")
    target = f".[{extras}]" if extras else "."
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary=:all:"]
    if subprocess.call(
        [*pip, "--constraint", "constraints.txt", "--editable", target], cwd=ROOT, stdout=sys.stderr
    ):
        sys.exit("The installation failed; pip's message is above.")
    done.touch()


def provide_qt_libraries(*, window: bool) -> None:
    """On Linux, Qt takes some libraries from the system. Install those missing, or say how to."""
    missing = missing_libraries(window=window) if sys.platform == "linux" else []
    if not missing:
        return
    if shutil.which("apt-get"):
        commands = [
            ["apt-get", "update"],
            ["apt-get", "install", "-y", *sorted(set(map(debian_package, missing)))],
        ]
    elif shutil.which("dnf"):
        commands = [["dnf", "install", "-y", *(f"{library}()(64bit)" for library in missing)]]
    else:
        sys.exit(f"Qt needs these libraries from your system's packages: {' '.join(missing)}")
    sudo = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    if not sudo or shutil.which("sudo"):
        for command in commands:
            subprocess.call([*sudo, *command], stdout=sys.stderr)
    if missing_libraries(window=window):
        lines = " && ".join(f"sudo {shlex.join(command)}" for command in commands)
        sys.exit(f"Qt needs libraries that this system lacks. Run this, then try again:\n\n  {lines}")


def missing_libraries(*, window: bool) -> list[str]:
    files = ["lib/libQt6Widgets.so.6", *["plugins/platforms/libqxcb.so"] * window]
    paths = [path for file in files for path in VENV.glob(f"lib/*/site-packages/PySide6/Qt/{file}")]
    linked = subprocess.run(["ldd", *paths], capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})
    return sorted(set(re.findall(r"(\S+) => not found", linked.stdout)))


def debian_package(library: str) -> str:
    """By Debian's naming rule: libEGL.so.1 is in libegl1, and libdbus-1.so.3 in libdbus-1-3."""
    name, version = library.lower().split(".so.")
    if name in ("libglib-2.0", "libgthread-2.0"):
        return "libglib2.0-0"
    return f"{name}-{version}" if name[-1].isdigit() else name + version


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
