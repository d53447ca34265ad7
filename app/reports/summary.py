"""One assessment on one page, for the chart."""

from app.reports.document import Document
from app.text.cap import cap_name, cap_reasons, cap_verdict
from app.text.clients.records import DECISIONS, about_client, record_provenance, record_warning
from app.text.instrument import reconstruction_note
from core.instruments.instrument import Instrument, Item
from core.numbers import percent
from core.prediction.result import Result
from core.sheets import Sheet
from db.clinic import Clinic
from db.records.assessments import Record


def summary(clinic: Clinic, record: Record, result: Result) -> Document:
    instrument, client = clinic.instrument, record.client
    page = Document(
        "Assessment summary",
        f"{clinic.name} · {instrument.title}",
        synthetic=clinic.synthetic,
        footer=f"Client {client.client_id}, {record.date or 'undated'}",
        one_page=True,
    )
    if record.ending:
        page.notice(record_warning(record))
    page.heading(client.title)
    page.paragraph(about_client(client))
    page.paragraph(f"Assessed {record.date or 'on an unknown date'}. {record_provenance(record)}")

    if record.decision or record.note:
        page.heading("Clinician's decision and note")
        page.paragraph(record.note, lead=f"{DECISIONS[record.decision]}." if record.decision else "")

    page.heading(f"{cap_name(instrument, result.cap)}: {cap_verdict(result.cap)}")
    page.bullets([reason.sentence for reason in cap_reasons(instrument, result.cap)])
    if note := reconstruction_note(instrument):
        page.paragraph(note, small=True)

    if similar := result.similar:
        basis = similar.basis
        page.heading(f"Similar clients: {similar.verdict.lower()}")
        page.paragraph(
            f"{similar.range}; the threshold is {percent(basis.threshold, similar.places)}. {similar.remark}",
            lead=f"{similar.sentence}: {percent(similar.share, similar.places)}.",
        )
        if result.cautions:
            page.notice(" ".join(result.cautions))
        page.paragraph(
            f"{basis.sentence} Method: {basis.method_label}. Doing well means: {instrument.outcome.label}.",
            small=True,
        )
    else:
        page.heading("Similar clients: no estimate")
        page.paragraph(result.why_no_estimate)

    page.heading("Answers")
    page.table(_answers(instrument, record))
    if instrument.scale and record.score is not None:
        scale = instrument.scale
        page.paragraph(f"{record.score} of {scale.maximum}; lower is better.", lead=f"{scale.label}:")
    page.paragraph(
        "The estimate says how past clients fared, not what therapy would do. It supports a clinician's "
        "judgement and does not replace it.",
        small=True,
    )
    return page


def _answers(instrument: Instrument, record: Record) -> Sheet:
    """In columns side by side, so that 64 items still fit the page."""

    def cells(item: Item) -> list[str]:
        code = record.answers.get(item.id)
        answer = "Unanswered" if code is None else f"{code}  {item.codes.get(code, '')}"
        return [f"{item.id}  {item.label}", answer]

    across = 2 if len(instrument.items) <= 40 else 3
    down = -(-len(instrument.items) // across)
    rows = [[cell for item in instrument.items[n::down] for cell in cells(item)] for n in range(down)]
    return Sheet(
        "Answers", ["Item", "Answer"] * across, [row + [""] * (2 * across - len(row)) for row in rows]
    )
