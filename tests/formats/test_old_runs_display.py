"""Runs that the first release kept lack what was added since, and must show all the same."""

import shutil
from pathlib import Path

from app.charts.evaluation import plots
from app.reports.saving import save_run
from app.text.evaluation.pages import PAGES, tables
from db.analysis.runs import open_run, past_runs


def test_each_has_its_pages_and_reports(qapp, make_clinic, tmp_path):
    clinic = make_clinic.open(
        shutil.copytree(Path(__file__).parent / "format1" / "clinic", tmp_path / "clinic")
    )
    runs = [open_run(clinic, past.id).run for past in past_runs(clinic)]
    for run in runs:
        shown = [page for page in PAGES if page.applies(run)]
        assert sum(len(plots(run, page)) for page in shown) >= 7
        assert {"region", "capacity", "k-curve"} <= tables(run).keys()
        assert "observed-expected" not in tables(run)
    for name, board in (("a.pdf", False), ("b.pdf", True), ("a.xlsx", False)):
        save_run(runs[1], tmp_path / name, board=board)
        assert (tmp_path / name).stat().st_size > 5_000
