"""Every command as a whole process, on histories at two sizes; and the import against pandas."""

import sys

from tests.benchmarks._clinics import (
    LARGE,
    SMALL,
    SOMEONE,
    at,
    clinic_of,
    extracts,
    first_import,
    growth,
    new_clinic,
    rehablens,
)
from tests.benchmarks.timing import Result, run_process

# One plain table without an index, by each of the two ways in which pandas can reach SQLite.
PANDAS = "import pandas, {0}; pandas.read_csv({1!r}).to_sql('cohort', {0}.{2}, index=False)"
WAYS = {"sqlalchemy": "create_engine('sqlite:///{}')", "sqlite3": "connect('{}')"}


def corrected(folder, clinic):
    """The clinic's instrument, with the first item's cut moved."""
    rehablens("instrument", "export", path := folder / "corrected.toml", *clinic)
    path.write_text(path.read_text("utf-8").replace('present = ["2", ', "present = [", 1), "utf-8")
    return path


def run_all(folder, clients):
    folder.mkdir()
    file, backup, clinic = extracts(clients)[0], folder / "saved.backup", at(clinic_of(clients, folder))
    commands = {
        "demo-cohort": ("demo-cohort", "--histories", "--rows", clients, "--output", folder / "demo.csv"),
        "predict": ("predict", file, "--reference", file, "--output", folder / "predicted.csv"),
        "evaluate": ("evaluate", file),
        "import again": ("import", file, *clinic),
        "evaluate --clinic to PDF": ("evaluate", *clinic, "--output", folder / "report.pdf"),
        "export": ("export", folder / "exported.csv", *clinic),
        "export --client": ("export", folder / "client.pdf", "--client", SOMEONE, *clinic),
        "backup": ("backup", backup, *clinic),
        "restore": ("restore", backup, *at(folder / "restored")),
        "merge into an empty clinic": ("merge", backup, *at(new_clinic(folder / "empty"))),
        "rekey": ("rekey", *clinic),
        "instrument update": ("instrument", "update", corrected(folder, clinic), "--yes", *clinic),
        "erase": ("erase", SOMEONE, "--reason", "Asked", "--yes", *clinic),
    }
    return {"import": first_import(clients)[0]} | {name: rehablens(*args) for name, args in commands.items()}


def measure(folder):
    small, large = (run_all(folder / str(clients), clients) for clients in (SMALL, LARGE))
    for module, way in WAYS.items():
        script = PANDAS.format(module, str(extracts(LARGE)[0]), way.format(folder / module))
        peer = run_process([sys.executable, "-c", script]).seconds
        yield Result(f"import, {LARGE:,}", large["import"].seconds, peer, f"pandas by {module}", at_least=1)
    for name, ran in large.items():
        yield from growth(f"{name}, {LARGE:,}", small[name], ran)
    for kind in ("json", "xlsx"):
        ran = rehablens("export", folder / f"exported.{kind}", *at(folder / str(SMALL) / "restored"))
        yield Result(f"export to .{kind}, {SMALL:,}", ran.seconds)
        yield Result("  memory", ran.megabytes, at_most=1_000, unit="MB")
