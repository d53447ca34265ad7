"""A client's copy of their record, as tables. The PDF, the workbook and the JSON all hold these."""

from collections.abc import Iterable, Sequence

from app.text.clients.records import DECISIONS, decision_of, how_it_ended, record_state
from app.text.clients.referrals import DISCIPLINES, URGENCY_LABELS, referral_dates, referral_state
from app.text.clinic.audit import ACTIONS
from app.text.instruments.cap import cap_name, cap_verdict
from app.text.instruments.names import outcome_name
from app.text.outcomes import DISPOSITIONS, explain_outcome, status_line
from app.text.sexes import SEXES
from app.text.table import Heading, ResultTable, Value, abreast
from core.dates import local_time
from core.instruments.instrument import Answers, Instrument
from db.records.assessments import Record
from db.records.provenance import Stamp
from db.records.timeline import Timeline
from db.rights.whole_record import WholeRecord

TITLE = "Your record"
ABOUT = (
    "This is what the clinic holds about you in RehabLens. Entries that were later corrected are kept, and"
    " are marked. An estimate says how past clients with similar answers fared; it is not a promise."
)
ASSESSMENT = "Assessment {number}"
# By the names that they have in JSON.
CAPTIONS = {
    "answer": "Answer",
    "assessment": "Assessment",
    "birth_date": "Birth date",
    "client_id": "Client id",
    "clinician": "Clinician",
    "code": "Code",
    "correction": "Correction",
    "date": "Date",
    "dates": "Dates",
    "decision": "Decision",
    "entered": "Entered",
    "entered_by": "Entered by",
    "estimate": "Estimate",
    "for": "For",
    "item": "Item",
    "name": "Name",
    "note": "Note",
    "outcome": "Outcome",
    "question": "Question",
    "region": "Region",
    "rule": "Rule",
    "score": "Score",
    "sex": "Sex",
    "state": "State",
    "status": "Status",
    "urgency": "Urgency",
    "use_for_others": "Use for others",
    "what": "What",
    "when": "When",
    "who": "Who",
}
Facts = dict[str, str]  # by those names


def summary(timeline: Timeline) -> Facts:
    client = timeline.client
    return {
        "name": client.name,
        "client_id": client.client_id,
        "birth_date": str(client.birth_date or ""),
        "sex": SEXES.get(client.sex, client.sex),
        "region": client.region,
        "status": status_line(timeline.standing),
        "clinician": timeline.clinician.name if timeline.clinician else "",
        "use_for_others": (
            "You have opted out: your answers are left out of new estimates for other clients."
            if timeline.opted_out
            else "Your answers and outcome may inform estimates for other clients, without your name."
        ),
    }


def assessments(instrument: Instrument, record: WholeRecord) -> list[tuple[Facts, Answers]]:
    """Signed, imported and unfinished alike, all with the same facts."""
    finished = [(_facts(instrument, record.timeline, each), each.answers) for each in record.timeline.records]
    drafts = [
        (
            {
                "date": content.date,
                "state": "Unsigned draft",
                "entered_by": stamp.by,
                "entered": local_time(stamp.at),
                "decision": DECISIONS[content.decision] if content.decision else "",
                "note": content.note,
            },
            content.answers,
        )
        for content, stamp in record.drafts
    ]
    names = dict.fromkeys((name for facts, _ in finished + drafts for name in facts), "")
    return [(names | facts, answers) for facts, answers in finished + drafts]


def answer_rows(instrument: Instrument, answers: Answers) -> list[list[str]]:
    return [
        [item.id, item.label, code or "", item.codes.get(code, code) if code else "Unanswered"]
        for item in instrument.items
        for code in [answers.get(item.id)]
    ]


def answers_table(instrument: Instrument, answers: Answers, number: int) -> ResultTable:
    """In two columns side by side."""
    rows = abreast([row[1::2] for row in answer_rows(instrument, answers)], 2)
    return _table(f"The answers of assessment {number}", ["question", "answer"] * 2, rows)


def other_tables(record: WholeRecord) -> dict[str, ResultTable]:
    timeline = record.timeline
    return {
        "discharges": _table(
            "Discharges and hospital stays",
            ["date", "what", "correction", "entered_by", "entered"],
            [
                [
                    str(d.date),
                    DISPOSITIONS[d.disposition],
                    how_it_ended(d.ending) if d.ending else "",
                    *_by(d.made),
                ]
                for d in timeline.discharges
            ],
        ),
        "referrals": _table(
            "Referrals",
            ["for", "urgency", "state", "dates", "entered_by", "entered"],
            [
                [
                    DISCIPLINES[each.course.discipline],
                    URGENCY_LABELS[each.course.urgency],
                    referral_state(each),
                    referral_dates(each),
                    *_by(each.made),
                ]
                for each in timeline.referrals
            ],
        ),
        "clinicians": _table(
            "Your clinicians",
            ["clinician", "entered_by", "entered"],
            [[name or "Not assigned", *_by(stamp)] for name, stamp in record.assignments],
        ),
        "details": _table(
            "Your details, as entered over time",
            ["client_id", "name", "birth_date", "sex", "region", "entered_by", "entered"],
            [
                [d.client_id, d.name, str(d.birth_date or ""), d.sex, d.region, *_by(stamp)]
                for d, stamp in record.details
            ],
        ),
        "access": _table(
            "Who has opened or changed your record",
            ["who", "when", "what"],
            [[*_by(stamp), ACTIONS[action]] for action, stamp in record.access],
        ),
    }


def tables(instrument: Instrument, record: WholeRecord) -> dict[str, ResultTable]:
    """As data. Answers name their assessment by its number."""
    client, numbered = summary(record.timeline), list(enumerate(assessments(instrument, record), start=1))
    facts = ["assessment", *(numbered[0][1][0] if numbered else ())]
    rows: list[list[Value]] = [
        [n, *row] for n, (_, answers) in numbered for row in answer_rows(instrument, answers)
    ]
    return {
        "client": _table("Client", client, [list(client.values())]),
        "assessments": _table("Assessments", facts, [[n, *each.values()] for n, (each, _) in numbered]),
        "answers": _table("Answers", ["assessment", "item", "question", "code", "answer"], rows),
        **other_tables(record),
    }


def _facts(instrument: Instrument, timeline: Timeline, record: Record) -> Facts:
    result, outcome = record.result, timeline.outcomes.get(record.id)
    given = {each.date: each for each in timeline.given}.get(record.date)
    vote = result.similar if result and result.similar and result.similar.call is not None else None
    return {
        "date": str(record.date or ""),
        "state": how_it_ended(record.ending) if record.ending else record_state(record),
        "entered_by": record.signer or record.made.by,
        "entered": local_time(record.made.at),
        "region": record.region,
        "score": ""
        if record.score is None or not instrument.scale
        else f"{record.score} ({instrument.scale.label})",
        "rule": f"{cap_name(instrument, result.cap)}: {cap_verdict(result.cap)}" if result else "",
        "estimate": (
            f"{outcome_name(instrument)}: {vote.positive} of {vote.voters} similar clients" if vote else ""
        ),
        "decision": decision_of(record),
        "outcome": explain_outcome(instrument, outcome, given) if outcome else "",
        "note": record.note,
    }


def _by(stamp: Stamp) -> list[str]:
    return [stamp.by, local_time(stamp.at)]


def _table(title: str, keys: Iterable[str], rows: Iterable[Sequence[Value]]) -> ResultTable:
    return ResultTable(title, [Heading(CAPTIONS[key], key) for key in keys], list(rows))
