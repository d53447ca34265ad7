"""Memory and the key press at a million clients, who have one assessment each."""

from contextlib import closing

from core.evaluation.settings import Settings
from core.progress import quiet
from db.access.opening import open_clinic
from db.analysis.references import current_reference, propose, publish
from db.analysis.runs import evaluate_and_keep, load_study
from tests.benchmarks._clinics import LARGE, LOGIN, at, new_clinic, rehablens
from tests.benchmarks.timing import Result
from tests.benchmarks.window import take_tour

CLIENTS = 4 * LARGE


def publish_weighted(location):
    with closing(open_clinic(str(location), LOGIN)) as clinic:
        study, _ = load_study(clinic, Settings(methods=("cap", "knn", "weighted"), most_tested=25_000), quiet)
        proposal = propose(clinic, evaluate_and_keep(clinic, study, quiet), "weighted")
        publish(clinic, proposal, replacing=current_reference(clinic).id)
    return location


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
    key = take_tour(folder, publish_weighted(location), "only keys")["key"]
    yield Result("  key press with weighted published", key, at_most=0.016)
