import re
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from app.reports.evaluation import evaluation_report
from app.text.prediction.methods import method_label
from core.prediction.methods import METHODS
from tests.evaluations import AWKWARD, run_of, sample_cohort
from tests.pdfs import pdf_pages


@pytest.fixture
def pages_of(tmp_path):
    def read(run):
        evaluation_report(run).save_pdf(tmp_path / "report.pdf")
        return pdf_pages(tmp_path / "report.pdf")

    return read


def test_the_report_opens_with_findings_and_names_no_client(pages_of):
    cohort = sample_cohort(600)
    cohort = replace(cohort, clients=replace(cohort.clients, name=np.full(600, "Marker Name", object)))
    run = run_of(cohort, sample=200, repeats=3, seed=77)
    pages = pages_of(run)
    text = " ".join(pages)
    order = [
        "Findings",
        "The data",
        "Left out",
        "Seed 77",
        "Likelihood ratios by region",
        "ROC",
        "repeated samples",
        "Limits",
    ]
    assert sorted(order, key=text.index) == order
    assert all("SYNTHETIC DATA" in page for page in pages)
    assert not re.search("Marker|SYN0", text)
    counts = run.pooled.confusion("knn")
    assert f"{counts.tp} {counts.fp} {counts.fn} {counts.tn}" in text


def test_the_papers_figures_are_labelled_as_theirs_and_only_for_rai_hc(pages_of):
    run = run_of(sample_cohort(200))
    assert re.search("As published by Zhu et al. 2007 .* Ontario 1 0.2957 0.3385", " ".join(pages_of(run)))
    other = msgspec.structs.replace(run, instrument=msgspec.structs.replace(run.instrument, id="other"))
    assert "Zhu" not in " ".join(pages_of(other))


def test_other_methods_have_their_tables_and_what_they_learned(pages_of):
    text = " ".join(pages_of(run_of(sample_cohort(400), methods=tuple(METHODS), folds=2)))
    assert all(f"{method_label(name)}, by region" in text for name in list(METHODS)[2:])
    for words in (
        "The usual answers",
        "Paired tests of the other methods",
        "one more fit, on all 400 clients",
    ):
        assert words in text.replace("ﬁ", "fi")


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_cohorts_print(pages_of, name):
    columns, settings = AWKWARD[name]
    text = " ".join(pages_of(run_of(sample_cohort(60, **columns), **settings)))
    assert not re.search(r"\b(nan|None)\b", text)
    assert ("<b>59 & (co);" in text) == (name == "a region each")
