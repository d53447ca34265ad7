"""The de-identified export, in every format, from a clinic with years of irregular visits."""

import re
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from core.files.export.writing import EXPORT_KINDS
from core.records.synthetic.simulation import simulate
from db.transfer.exports import export_cohort
from db.transfer.imports import import_cohort
from tests.extracts import cohort_in, held
from tests.visits import new_client, visit

METHODS = ("--method", "weighted", "--method", "logistic")


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def busy(clinic):
    """An extract that ended two years ago, with windows still open then, and a visit since."""
    cohort = simulate(500, until=date.today() - timedelta(700))
    import_cohort(clinic, replace(cohort, synthetic=False), "extract.csv")
    visit(clinic, new_client(clinic, "Zzmarkerid", "Zzmarkername"), 500)
    return clinic


def test_every_format_evaluates_to_the_clinics_own_tables(busy, make_clinic, cli, tmp_path):
    code, own, _ = cli("evaluate", *make_clinic.options(busy), *METHODS, "--format", "csv")
    assert (code, own.count("weighted") > 3) == (0, True)
    for kind in EXPORT_KINDS:
        export_cohort(busy, tmp_path / f"out.{kind}")
        assert cli("evaluate", tmp_path / f"out.{kind}", *METHODS, "--format", "csv")[1] == own


@pytest.mark.parametrize("kind", EXPORT_KINDS)
def test_no_format_has_a_real_date_a_birth_date_or_a_great_age(clinic, tmp_path, kind):
    day, born = date(2021, 6, 15), date(1925, 3, 4)
    for number in range(20):
        visit(
            clinic, new_client(clinic, f"Zzmarker{number}", "Zzmarkername", born), (date.today() - day).days
        )
    export_cohort(clinic, path := tmp_path / f"out.{kind}")
    cohort = cohort_in(path)
    days = cohort.assessments.date.tolist()
    assert (day not in days, {each.year for each in days}, len(set(days)) > 10) == (True, {2021}, True)
    assert (set(held(clinic).ages()), set(cohort.ages())) == ({96}, {90})
    assert np.isnat(cohort.clients.birth_date).all()
    if kind != "xlsx":
        text = path.read_text(encoding="utf-8-sig")
        assert not re.search(rf"Zzmarker|{clinic.user.name}|{day}|{born}|{date.today()}", text)
        assert ("RiskAssessment" in text) == (kind == "json")
