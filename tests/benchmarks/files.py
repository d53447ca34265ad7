"""Opening an extract of simulated histories in the import dialog, and refusing a nearly empty workbook."""

import sys

import pandas as pd
import pyreadstat
import xlsxwriter

from core.files.export.writing import write_cohort
from tests.benchmarks._clinics import LARGE, SMALL, extracts, histories, new_clinic
from tests.benchmarks.timing import Result, run_process
from tests.benchmarks.window import on_display

CLIENTS = {"csv": LARGE, "xlsx": SMALL, "sav": LARGE, "json": SMALL}
_REFUSE = "import sys; from app.main import main; sys.exit(main(['evaluate', sys.argv[1]]) != 1)"


def extract(folder, kind, clients):
    if kind == "csv":
        return extracts(clients)[0]
    path = folder / f"extract.{kind}"
    if kind == "sav":
        pyreadstat.write_sav(pd.read_csv(extract(folder, "csv", clients)), path)
    else:
        write_cohort(histories(clients)[0], path, kind, identified=True)
    return path


def measure(folder):
    location = new_clinic(folder / "clinic")
    for kind, clients in CLIENTS.items():
        ran = on_display(folder, "_open_file", location, extract(folder, kind, clients))
        took, stall = map(float, ran.output.split())
        yield Result(f"Open a .{kind} of {clients:,} clients in the dialog", took)
        yield Result("  longest stall", stall, at_most=0.1)

    with xlsxwriter.Workbook(path := folder / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, range(100))
        sheet.write("A1048576", " ")
    ran = run_process([sys.executable, "-c", _REFUSE, path])
    yield Result("Refuse a workbook with a stray cell", ran.seconds)
    yield Result("  peak memory", ran.megabytes, at_most=200, unit="MB")
