"""Memory and the key press at a million clients, who have one assessment each."""

from tests.benchmarks._clinics import at, new_clinic, rehablens
from tests.benchmarks.timing import Result
from tests.benchmarks.window import take_tour

CLIENTS = 1_000_000


def measure(folder):
    file, backup, location = folder / "cohort.csv", folder / "saved.backup", new_clinic(folder / "clinic")
    commands = {
        "demo-cohort": ("demo-cohort", "--rows", CLIENTS, "--output", file),
        "predict": ("predict", file, "--reference", file, "--output", folder / "predicted.csv"),
        "evaluate": ("evaluate", file),
        "import and publish": ("import", file, "--publish", *at(location)),
        "import again": ("import", file, *at(location)),
        "export": ("export", folder / "exported.csv", *at(location)),
        "backup": ("backup", backup, *at(location)),
        "merge into an empty clinic": ("merge", backup, *at(new_clinic(folder / "empty"))),
    }
    for name, args in commands.items():
        yield Result(f"{name}, memory", rehablens(*args).megabytes, at_most=1_000, unit="MB")
    report = take_tour(folder, location)
    yield Result("The window: key press, 95th percentile", report["key"], at_most=0.016)
    yield Result("  memory over a tour", report["megabytes"], at_most=1_000, unit="MB")
