"""A timeline as rows to list and sentences to read."""

from collections.abc import Callable

from app.gui.widgets.tables import Column
from app.gui.widgets.theme import Tone
from app.text.clients.changes import amendment_changes, changes_since
from app.text.clients.records import (
    ENDINGS,
    RECORDED,
    YOUR_DRAFT,
    by_whom,
    decision_of,
    how_it_ended,
    record_provenance,
    record_state,
)
from app.text.instruments.cap import cap_verdict
from app.text.instruments.items import progress
from app.text.instruments.names import rule_name
from app.text.outcomes import DISPOSITIONS, explain_outcome, outcome_label
from app.text.phrases import MARKS
from app.text.prediction.result import estimate_cell
from core.columns import UNKNOWN
from core.instruments.instrument import Instrument
from core.prediction.reference import Reference
from core.prediction.result import Result, assess
from db.records.assessments import Record
from db.records.discharges import Discharge
from db.records.drafts import Draft
from db.records.timeline import Timeline

Event = Record | Discharge | Draft


class Events:
    def __init__(self, instrument: Instrument, timeline: Timeline, reference: Reference | None) -> None:
        self._instrument, self._timeline = instrument, timeline
        own = reference.own_row(timeline.client.id) if reference else UNKNOWN
        # A signed record keeps the result that was shown. An imported one never had one, and gets today's.
        self._results = {
            r.id: r.result or assess(instrument, r.answers, reference, own, r.age) for r in timeline.records
        }
        similar = ((record, self._results[record.id].similar) for record in timeline.live_records)
        self.votes = [(record, vote) for record, vote in similar if vote and vote.call is not None]
        past: list[Record | Discharge] = [*timeline.records, *timeline.discharges]
        past.sort(key=lambda event: (_day(event), not event.ending))  # the page opens on one that stands
        self.rows: list[Event] = [*timeline.drafts, *reversed(past)]

    @property
    def columns(self) -> list[Column[Event]]:
        def of_record(
            title: str, text: Callable[[Record, Result], str], *, number: bool = False
        ) -> Column[Event]:
            def cell(event: Event) -> str:
                return text(event, self._results[event.id]) if isinstance(event, Record) else ""

            return Column(title, cell, number=number, tone=_tone)

        score = of_record(
            "Score", lambda record, _: "–" if record.score is None else str(record.score), number=True
        )
        return [
            Column("Date", lambda event: _day(event) or "No date", tone=_tone),
            Column("Event", _kind, tone=_tone),
            *([score] if self._instrument.scale else []),
            of_record(rule_name(self._instrument), lambda _, result: cap_verdict(result.cap)),
            of_record("Estimate", lambda _, result: estimate_cell(self._instrument, result), number=True),
            of_record("Decision", lambda record, _: decision_of(record)),
            Column("Outcome", self._outcome),
        ]

    def explain(self, event: Event) -> str:
        if isinstance(event, Draft):
            return YOUR_DRAFT.format(progress=progress(self._instrument, event.content.answers))
        lines = [
            record_provenance(event)
            if isinstance(event, Record)
            else RECORDED.format(by_whom=by_whom(event.made))
        ]
        if event.ending:
            lines.append(how_it_ended(event.ending))
        if isinstance(event, Record):
            if event.result and event.amends:
                lines.append(amendment_changes(self._instrument, event.amends.content, event.content))
            if outcome := self._timeline.outcomes.get(event.id):
                given = {each.date: each for each in self._timeline.given}.get(event.date)
                lines.append(explain_outcome(self._instrument, outcome, given))
            if event.note:
                lines.append(f"Note: {event.note}")
            if before := self._timeline.previous(event):
                lines.append(changes_since(self._instrument, before, event))
        return "\n".join(lines)

    def _outcome(self, event: Event) -> str:
        outcome = self._timeline.outcomes.get(event.id)
        if outcome is None:
            return ""
        return (
            f"{MARKS[outcome.positive]} {outcome_label(self._instrument, outcome.positive, outcome.reason)}"
        )


def _day(event: Event) -> str:
    return event.content.date if isinstance(event, Draft) else str(event.date or "")


def _kind(event: Event) -> str:
    if isinstance(event, Draft):
        return "Draft amendment" if event.content.amends else "Draft"
    if isinstance(event, Discharge):
        return DISPOSITIONS[event.disposition] + (
            f" ({ENDINGS[event.ending.kind].lower()})" if event.ending else ""
        )
    return record_state(event)


def _tone(event: Event) -> Tone:
    return "muted" if isinstance(event, Draft) or event.ending else "text"
