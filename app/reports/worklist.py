"""A list of clients, on paper or for a spreadsheet."""

from collections.abc import Collection

from app.reports.document import Document
from app.text.clients.worklists import Calendar, Worklist
from app.text.phrases import dotted
from app.text.table import COUNT, Heading, ResultTable
from core.numbers import counted
from core.sheets import LazyRows, Sheet
from db.caseload.worklists import CaseloadRow
from db.clinic import Clinic


def worklist_sheet(
    worklist: Worklist, entries: Collection[CaseloadRow], now: Calendar, *, synthetic: bool
) -> Sheet:
    titles, label = [field.title for field in worklist.fields], ["synthetic"] if synthetic else []
    texts = [field.text for field in worklist.fields]
    rows = LazyRows(len(entries), lambda: ([text(entry, now) for text in texts] + label for entry in entries))
    return Sheet(worklist.title, [*titles, "Data"] if synthetic else titles, rows, text_columns=[0])


def worklist_document(
    clinic: Clinic, worklist: Worklist, entries: Collection[CaseloadRow], now: Calendar, filters: str
) -> Document:
    about = dotted(clinic.name, filters, counted(len(entries), "client"))
    footer = f"Printed {now.today} by {clinic.user.name} · Confidential"
    page = Document(worklist.title, about, synthetic=clinic.synthetic, footer=footer)
    page.paragraph(worklist.about(now), small=True)
    headings = [Heading(field.title, style=COUNT if field.number else None) for field in worklist.fields]
    rows = [[field.text(entry, now) for field in worklist.fields] for entry in entries]
    page.table(ResultTable(worklist.title, headings, rows))
    return page
