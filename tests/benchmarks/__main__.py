"""Run the benchmarks, or those named, and print every ratio from this one run."""

import compileall
import pkgutil
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from core.sheets import Sheet, as_text

HERE = Path(__file__).parent


def figure(value, unit):
    if unit == "s" and value < 1:
        return f"{value * 1000:.3g} ms"
    return f"{value:.3g} {unit}" if value < 1000 else f"{value:,.0f} {unit}"


def line(result):
    compared = result.peer is not None
    target = ""
    if result.at_least is not None:
        target = f"≥ {result.at_least:.3g}×"
    elif result.at_most is not None:
        target = f"≤ {figure(result.at_most, result.unit)}"
    return [
        result.work,
        figure(result.ours, result.unit),
        f"{figure(result.peer, result.unit)} {result.peer_name}" if compared else "",
        f"{result.peer / result.ours:,.2f}×" if compared else "",
        target,
        {True: "met", False: "MISSED", None: ""}[result.met],
    ]


def main(names):
    for package in ("app", "core", "db"):
        compileall.compile_dir(HERE.parents[1] / package, quiet=1)  # as an installation has them
    print(f"Python {platform.python_version()} on {platform.platform()}\n")
    for name in names or [m.name for m in pkgutil.iter_modules([str(HERE)]) if not m.name.startswith("_")]:
        module = import_module(f"tests.benchmarks.{name}")
        if hasattr(module, "measure"):
            with tempfile.TemporaryDirectory() as folder:
                rows = [line(result) for result in module.measure(Path(folder))]
            print(as_text(Sheet(name, [name, "Ours", "Peer", "Ratio", "Target", ""], rows)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
