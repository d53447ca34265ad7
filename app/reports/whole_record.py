"""A client's copy of their record, as a file."""

from datetime import date
from pathlib import Path
from uuid import UUID

from app.text.access import whole_record as words
from app.text.instruments.names import reconstruction_note
from app.text.prediction.methods import in_full
from app.text.table import as_json_object, as_workbook
from core.files.export.writing import kind_of
from core.saving import check_output, save_bytes
from db.clinic import Clinic
from db.rights.whole_record import WholeRecord, whole_record
from db.transfer.exports import export_client

KINDS = {
    "pdf": "PDF, to read",
    "xlsx": "Excel",
    "json": "JSON",
    "csv": "CSV, for another clinic to import",
    "tsv": "Tab-separated text, for another clinic to import",
}


def save_whole_record(clinic: Clinic, client: UUID, path: Path) -> None:
    kind = kind_of(path, KINDS)
    check_output(path)
    if kind in ("csv", "tsv"):
        export_client(clinic, client, path)
        return
    record = whole_record(clinic, client, path.name)
    if kind == "pdf":
        _save_pdf(clinic, record, path)
        return
    tables = words.tables(clinic.instrument, record)
    if kind == "xlsx":
        save_bytes(as_workbook(tables, synthetic=clinic.synthetic), path)
    else:
        save_bytes(as_json_object(tables, synthetic=clinic.synthetic).encode(), path)


def _save_pdf(clinic: Clinic, record: WholeRecord, path: Path) -> None:
    from app.reports.document import Document, ensure_application  # Qt is slow to import

    ensure_application()
    instrument, client = clinic.instrument, record.timeline.client
    subtitle = f"{clinic.name} · {instrument.title} · {date.today()}"
    page = Document(words.TITLE, subtitle, synthetic=clinic.synthetic, footer=f"Client {client.client_id}")
    page.paragraph(words.ABOUT)
    page.paragraph(f"{in_full(instrument)} {reconstruction_note(instrument)}".strip(), small=True)
    page.heading(client.title)
    page.facts(_given(words.summary(record.timeline)))
    for number, (facts, answers) in enumerate(words.assessments(instrument, record), start=1):
        page.heading(words.ASSESSMENT.format(number=number))
        page.facts(_given(facts))
        table = words.answers_table(instrument, answers, number)
        page.table(table, title=table.title)
    for table in words.other_tables(record).values():
        if table.rows:
            page.heading(table.title)
            page.table(table)
    page.save_pdf(path)


def _given(facts: words.Facts) -> list[tuple[str, str]]:
    return [(words.CAPTIONS[key], text) for key, text in facts.items() if text]
