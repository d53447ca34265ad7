"""Run the benchmarks, or those named, and print every ratio from this one run.

REHABLENS_BENCHMARK_CLIENTS=25000 makes a quick trial of the parts that use a clinic.
"""

import compileall
import pkgutil
import platform
import sys
import tempfile
import time
import traceback
from importlib import import_module
from pathlib import Path

from core.sheets import Sheet, as_text

HERE = Path(__file__).parent
ONLY_IF_NAMED = ("chance", "million")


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
    parts = [m.name for m in pkgutil.iter_modules([str(HERE)]) if not m.name.startswith(("_", "timing"))]
    if unknown := set(names) - set(parts):
        sys.exit(f"There is no {', '.join(sorted(unknown))}. Choose from {', '.join(parts)}.")
    ran = [run_part(name) for name in names or parts if names or name not in ONLY_IF_NAMED]
    return all(ran)


def run_part(name):
    """One that fails still shows what it had measured, and the others go on."""
    rows, start, whole = [], time.perf_counter(), True
    try:
        with tempfile.TemporaryDirectory() as folder:
            rows.extend(map(line, import_module(f"tests.benchmarks.{name}").measure(Path(folder))))
    except Exception:
        traceback.print_exc()
        whole = False
    title = f"{name}, in {time.perf_counter() - start:.0f} s"
    print(as_text(Sheet(name, [title, "Ours", "Peer", "Ratio", "Target", ""], rows)), flush=True)
    return whole


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
