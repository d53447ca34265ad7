from dataclasses import replace

import pytest

from db.analysis import monitoring
from db.analysis.monitoring import check_fit
from db.analysis.references import publish_default
from db.records.course.history import load_history
from db.transfer.imports import import_cohort
from tests.evaluations import falling_cohort


def test_a_large_clinic_is_checked_on_a_sample(monkeypatch, clinic):
    import_cohort(clinic, replace(falling_cohort(), synthetic=False), "history.csv")
    reference, read = publish_default(clinic), []

    def counting(*args, **options):
        history = load_history(*args, **options)
        read.append(len(history.clients))
        return history

    monkeypatch.setattr(monitoring, "load_history", counting)
    monkeypatch.setattr(monitoring, "FEW", 2_000)
    monkeypatch.setattr(monitoring, "_SAMPLE", 1_200)
    misfit = check_fit(clinic, reference)
    assert (read, misfit.outdated) == ([pytest.approx(1_200, abs=150)], 0)
    assert misfit.drift.observed < 0.2 < misfit.drift.expected

    cases = replace(reference.cases, outcome=~reference.cases.outcome)
    assert check_fit(clinic, replace(reference, cases=cases)).outdated == 2 * read[0]
