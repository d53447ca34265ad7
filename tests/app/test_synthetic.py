"""Whatever leaves a synthetic clinic says so, and nothing that leaves a real one does.

Both have the same clients, and no name that would meet the check by itself.
"""

import json
from datetime import date

import pytest
from python_calamine import CalamineWorkbook

from app.reports.family import family_page
from app.reports.saving import save_run
from app.reports.summary import summary
from app.reports.whole_record import save_whole_record
from app.reports.worklist import worklist_document, worklist_sheet
from app.text.clients.worklists import CLIENTS, Calendar
from app.text.clinic.audit import as_sheet
from core.sheets import save_sheet
from db.access.audit import AuditFilter, export_audit
from db.analysis.references import publish_default
from db.analysis.runs import open_run
from db.transfer.exports import export_cohort
from tests.evaluations import add_history
from tests.pdfs import pdf_pages
from tests.visits import complete_draft, listed, new_client, sign_draft


@pytest.fixture
def database():
    return "sqlite"


def parts(path):
    """Each that can be passed on by itself: a page, a row, a resource."""
    if path.suffix == ".pdf":
        return pdf_pages(path)
    if path.suffix == ".csv":
        header, *rows = path.read_text("utf-8-sig").splitlines()
        return [f"{header} {row}" for row in rows]
    if path.suffix == ".xlsx":
        with CalamineWorkbook.from_path(path) as book:
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
            return [str(rows) for sheet in sheets if len(rows := sheet.to_python()) > 1]
    content = json.loads(path.read_bytes())
    if "entry" in content:
        return [str(entry).replace("HTEST", "synthetic") for entry in content["entry"]]
    return [str(row) for rows in content.values() for row in rows]


@pytest.mark.parametrize("synthetic", [True, False])
def test_every_file(make_clinic, tmp_path, unproven, synthetic):
    clinic, today = make_clinic(synthetic=synthetic), date.today()
    add_history(clinic, 80, region=["North", "South"] * 40)
    reference = publish_default(clinic)
    record = sign_draft(clinic, complete_draft(new_client(clinic, "new")), reference)
    run, now = open_run(clinic, reference.run).run, Calendar(clinic.instrument, today, 90)
    entries = listed(clinic, CLIENTS.title)[:3]
    (out := tmp_path / "out").mkdir()

    for kind in ("csv", "xlsx", "json"):
        export_cohort(clinic, out / f"named.{kind}", identified=True)
        export_cohort(clinic, out / f"unnamed.{kind}", identified=False)
        save_whole_record(clinic, record.client.id, out / f"record.{kind}")
        save_run(run, out / f"run.{kind}")
    save_whole_record(clinic, record.client.id, out / "record.pdf")
    save_run(run, out / "board.pdf", board=True)
    summary(clinic, record, record.result).save_pdf(out / "summary.pdf")
    family_page(clinic, record, record.result).save_pdf(out / "family.pdf")
    worklist_document(clinic, CLIENTS, entries, now, "").save_pdf(out / "list.pdf")
    save_sheet(worklist_sheet(CLIENTS, entries, now, synthetic=synthetic), out / "list.csv")
    export_audit(clinic, AuditFilter(), out / "log.csv", as_sheet)

    for path in out.iterdir():
        ours = (part for part in parts(path) if "Ontario" not in part[:200])  # the paper's own figures
        assert {"synthetic" in part.lower() for part in ours} == {synthetic}, path.name
