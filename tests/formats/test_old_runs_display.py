"""Runs that the first release kept lack what was added since, and must show all the same."""

import shutil
from pathlib import Path

from python_calamine import CalamineWorkbook

from app.charts.evaluation import plots
from app.reports.saving import save_run
from app.text.evaluation.pages import PAGES, tables
from db.analysis.runs import open_run, past_runs
from tests.pdfs import pdf_pages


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
    assert [row[0] for row in tables(runs[2])["training"].rows] == ["Fold 1", "Fold 2", "Fold 3"]
    save_run(runs[1], tmp_path / "a.xlsx")
    ages = CalamineWorkbook.from_path(tmp_path / "a.xlsx").get_sheet_by_name("age", load_merged_cells=False)
    assert "85 and over" in [row[0] for row in ages.to_python()]
    for board in (False, True):
        save_run(runs[1], tmp_path / "a.pdf", board=board)
        assert all(text in " ".join(pdf_pages(tmp_path / "a.pdf")) for text in ("287", "Lakes (east)"))
