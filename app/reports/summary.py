"""One assessment on one page, for the chart."""

from collections.abc import Sequence

from app.reports.document import Document
from app.text.clients.changes import amendment_changes, assessed_on, changed_answers, score_line
from app.text.clients.records import about_client, decision_of, record_provenance, record_warning
from app.text.clients.referrals import referrals_after
from app.text.instruments.cap import cap_name, cap_reasons, cap_verdict
from app.text.instruments.items import SKIPPED, UNANSWERED, with_meaning
from app.text.instruments.names import reconstruction_note
from app.text.prediction import forecast
from app.text.prediction import result as words
from app.text.prediction.basis import CAUTION, description
from app.text.prediction.methods import in_full
from app.text.table import Heading, ResultTable, abreast
from core.instruments.answers import is_skipped
from core.instruments.instrument import Instrument, Item
from core.prediction.result import Result
from db.clinic import Clinic
from db.records.assessments import Record
from db.records.referrals import Referral


def summary(
    clinic: Clinic,
    record: Record,
    result: Result,
    previous: Record | None = None,
    referrals: Sequence[Referral] = (),
) -> Document:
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
    page.paragraph(f"{assessed_on(record.date)} {record_provenance(record)}")
    if record.result and record.amends:
        page.paragraph(amendment_changes(instrument, record.amends.content, record.content))

    if record.decision or record.note:
        page.heading("Clinician's decision and note")
        page.paragraph(record.note, lead=f"{decision_of(record)}." if record.decision else "")
        for line in referrals_after(record, referrals):
            page.paragraph(line)

    page.heading(f"{cap_name(instrument, result.cap)}: {cap_verdict(result.cap)}")
    page.bullets([reason.sentence for reason in cap_reasons(instrument, result.cap)])
    if note := reconstruction_note(instrument):
        page.paragraph(note, small=True)

    _add_estimate(page, instrument, result, previous)

    before = previous.answers if previous else {}
    if line := score_line(instrument, record.answers, before, previous.date if previous else None):
        assert instrument.scale
        page.heading(instrument.scale.label)
        page.paragraph(line)
    if previous:
        page.heading(f"Changes since {previous.date}")
        page.facts(changed_answers(instrument, record.answers, before))

    page.heading("Answers")
    page.table(_answers(instrument, record))
    page.paragraph(CAUTION, small=True)
    return page


def _add_estimate(page: Document, instrument: Instrument, result: Result, previous: Record | None) -> None:
    page.heading(f"Similar clients: {words.verdict(instrument, result).words}")
    if (similar := result.similar) is None:
        page.paragraph(f"{words.why_no_estimate(result, stored=True)} {in_full(instrument)}")
        return
    page.paragraph(
        f"{words.interval(similar)}; {words.threshold(similar)}. {words.remark(instrument, similar)}",
        lead=f"{words.vote(instrument, similar)}.",
    )
    page.paragraph(forecast.shares_line(instrument, similar))
    if note := words.recovery_note(instrument, result, previous.score if previous else None):
        page.notice(note, warning=False)
    if result.cautions:
        page.notice(" ".join(words.cautions(instrument, result)))
    if found := similar.forecast:
        page.paragraph(forecast.whose_score(similar, found), lead=forecast.expected(instrument, found))
        if regained := forecast.regained(instrument, found):
            page.paragraph(f"{'; '.join(regained)}.", lead=f"{forecast.REGAINED}.")
    page.paragraph(" ".join(description(instrument, similar.basis)), small=True)


def _answers(instrument: Instrument, record: Record) -> ResultTable:
    """In columns side by side, so that 64 items still fit the page."""

    def cells(item: Item) -> list[str]:
        code = record.answers.get(item.id)
        blank = SKIPPED if is_skipped(item, record.answers) else UNANSWERED
        answer = blank if code is None else with_meaning(item, code)
        return [f"{item.id}  {item.label}", answer]

    across = 2 if len(instrument.items) <= 40 else 3
    rows = abreast([cells(item) for item in instrument.items], across)
    return ResultTable("Answers", [Heading("Item"), Heading("Answer")] * across, rows)
