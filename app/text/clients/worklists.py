"""The lists of the Caseload screen. A new one is one more entry of WORKLISTS.

It is then counted, filtered, sorted, printed and exported like the others. `Due` can select on any day in
`schema.caseload`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from app.text.clients.referrals import DISCIPLINES, URGENCY_LABELS
from app.text.instruments.items import progress
from app.text.outcomes import STATUSES
from app.text.prediction.result import RECOVERED
from app.text.table import Tone
from core.dates import local_time
from core.instruments.instrument import Instrument
from core.numbers import percent
from core.records.episodes import Status
from core.records.referrals import URGENCIES
from db.caseload.summary import UNDATED
from db.caseload.worklists import UNSORTED, CaseloadRow, Due, Key, Order, OwnDrafts, Search, Selection

KEYS = "Enter opens  ·  Ctrl+N assesses"
SAVED_LIST = "Saved {clients} in {file}. It holds names, and is not encrypted."
STATUS_TONES: dict[int, Tone] = {
    Status.ACTIVE: "text",
    Status.IN_HOSPITAL: "warn",
    Status.DISCHARGED: "muted",
    Status.DECEASED: "bad",
}


@dataclass(frozen=True)
class Calendar:
    """What makes something due."""

    instrument: Instrument
    today: date
    reassessment_days: int

    def ago(self, days: int) -> date:
        return self.today - timedelta(days)


@dataclass(frozen=True)
class ListColumn:
    """A column, and the order that a click on it gives."""

    title: str
    text: Callable[[CaseloadRow, Calendar], str]
    order: Order = UNSORTED
    number: bool = False
    tone: Callable[[CaseloadRow], Tone] | None = None


@dataclass(frozen=True)
class Worklist:
    name: str  # the audit log stores it, so never change one
    title: str
    about: Callable[[Calendar], str]
    select: Callable[[Calendar], Selection | None]  # None where the instrument has no use for the list
    fields: tuple[ListColumn, ...]
    order: Order = UNSORTED
    empty: str = "Nobody is on this list."
    only_if_any: bool = False  # it is not offered while it is empty


def _by(*keys: Key, descending: bool = False) -> Order:
    return Order(keys, descending)


def _day(day: date | None, days_on: int = 0) -> str:
    return "" if day is None else "No date" if day == UNDATED else str(day + timedelta(days_on))


def _days_since(day: date | None, now: Calendar) -> str:
    return f"{(now.today - day).days:,}" if day else ""


def _estimate(row: CaseloadRow, _: Calendar) -> str:
    if row.estimate is None:
        return "–"
    return RECOVERED.words if row.at_best else percent(row.estimate, 0)


def _window_end(now: Calendar) -> int:
    window = now.instrument.outcome.follow_up
    return window.latest if window else 0


def _follow_up_due(now: Calendar) -> Due | None:
    window = now.instrument.outcome.follow_up
    return Due("awaiting", now.ago(window.latest), now.ago(window.earliest)) if window else None


def _outcome_missing(now: Calendar) -> Due:
    window = now.instrument.outcome.follow_up
    return Due("awaiting", last=now.ago(window.latest + 1) if window else None, former_too=True)


ID = ListColumn("Id", lambda e, _: e.client_id, _by("client_id"))
NAME = ListColumn("Name", lambda e, _: e.name if e.client else "No client yet", _by("search"))
BORN = ListColumn("Born", lambda e, _: _day(e.birth_date), _by("birth_date"))
STATUS = ListColumn(
    "Status",
    lambda e, _: STATUSES[Status(e.status)] if e.client else "",
    _by("status"),
    tone=lambda e: STATUS_TONES[e.status],
)
REGION = ListColumn("Region", lambda e, _: e.region, _by("region"))
CLINICIAN = ListColumn("Clinician", lambda e, _: e.clinician or "", _by("clinician"))
ASSESSED = ListColumn("Last assessed", lambda e, _: _day(e.assessed), _by("assessed"))
ESTIMATE = ListColumn("Estimate", _estimate, _by("estimate", descending=True), number=True)
URGENCY = ListColumn(
    "Urgency",
    lambda e, _: URGENCY_LABELS[URGENCIES[e.urgency or 0]],
    _by("urgency", "referred"),
    tone=lambda e: "text" if e.urgency else "bad",
)
DISCIPLINE = ListColumn(
    "Discipline",
    lambda e, _: ", ".join(
        label for code, label in DISCIPLINES.items() if code in (e.disciplines or "").split()
    ),
    _by("disciplines"),
)
SENT = ListColumn(
    "Sent", lambda e, _: _day(e.sent) or "Not yet", _by("sent"), tone=lambda e: "text" if e.sent else "warn"
)
WAITED = ListColumn("Days", lambda e, now: _days_since(e.referred, now), _by("referred"), number=True)
REVIEW = ListColumn("Review on", lambda e, _: _day(e.review), _by("review"))
REASSESS = ListColumn("Due since", lambda e, now: _day(e.assessed, now.reassessment_days), _by("assessed"))
BASELINE = ListColumn("Baseline", lambda e, _: _day(e.awaiting), _by("awaiting"))
FOLLOW_UP = ListColumn("Due by", lambda e, now: _day(e.awaiting, _window_end(now)), _by("awaiting"))
FLAWED = ListColumn("Record dated", lambda e, _: _day(e.flawed), _by("flawed"))
ANSWERED = ListColumn(
    "Answered", lambda e, now: progress(now.instrument, e.draft.content.answers) if e.draft else ""
)
SAVED = ListColumn("Saved", lambda e, _: local_time(e.draft.saved_at) if e.draft and e.draft.saved_at else "")
_WHO = (ID, NAME, STATUS, REGION, CLINICIAN)

CLIENTS = Worklist(
    "clients",
    "Clients",
    lambda _: "Active or in hospital. Search finds former clients too.",
    lambda _: Due(),
    (ID, NAME, BORN, STATUS, REGION, CLINICIAN, ASSESSED, ESTIMATE),
    NAME.order,
    "Nobody yet. Add a client, or choose another clinician or region.",
)
WORKLISTS = (
    CLIENTS,
    Worklist(
        "drafts",
        "My drafts",
        lambda _: "Assessments that you have begun and not signed, whatever the filters.",
        lambda _: OwnDrafts(),
        (ID, NAME, STATUS, REGION, ANSWERED, SAVED),
    ),
    Worklist(
        "referrals",
        "Referrals waiting",
        lambda _: "Referred, and therapy has not started. Days are counted from the referral.",
        lambda _: Due("referred"),
        (ID, NAME, STATUS, CLINICIAN, DISCIPLINE, URGENCY, SENT, WAITED, ESTIMATE),
        URGENCY.order,
    ),
    Worklist(
        "reviews",
        "Reviews due",
        lambda _: "The decision was deferred, and its day has come or is within a week. Reassess or refer.",
        lambda now: Due("review", last=now.ago(-7)),
        (*_WHO, ASSESSED, REVIEW, ESTIMATE),
        REVIEW.order,
    ),
    Worklist(
        "reassessment",
        "Reassessment due",
        lambda now: f"Last assessed {now.reassessment_days} days ago or more.",
        lambda now: Due("assessed", last=now.ago(now.reassessment_days)),
        (*_WHO, ASSESSED, REASSESS),
        REASSESS.order,
    ),
    Worklist(
        "follow_up",
        "Follow-up due",
        lambda _: "A reassessment now would decide the outcome.",
        _follow_up_due,
        (*_WHO, BASELINE, FOLLOW_UP),
        FOLLOW_UP.order,
    ),
    Worklist(
        "not_referred",
        "Positive, not referred",
        lambda _: "Called positive at their latest assessment, and not referred.",
        lambda _: Due("passed_over"),
        (*_WHO, ASSESSED, REVIEW, ESTIMATE),
        ESTIMATE.order,
    ),
    Worklist(
        "no_outcome",
        "Outcome missing",
        lambda _: "Nothing on file decides the outcome, and no follow-up can any longer. Former clients too.",
        _outcome_missing,
        (*_WHO, BASELINE),
        BASELINE.order,
    ),
    Worklist(
        "flawed",
        "Needs correction",
        lambda _: (
            "A record is dated before the client's birth or after their death. Until then they do not vote."
        ),
        lambda _: Due("flawed", former_too=True),
        (*_WHO, FLAWED),
        FLAWED.order,
        only_if_any=True,
    ),
)


def search_for(text: str) -> Worklist:
    return Worklist(
        "search",
        "Search",
        lambda _: "Among all clients, former ones too, whatever the filters.",
        lambda _: Search(text),
        (ID, NAME, BORN, STATUS, REGION, CLINICIAN, ASSESSED),
        empty="Nobody has that name, id or birth date.",
    )


def list_title(name: str) -> str:
    return next((each.title for each in (*WORKLISTS, search_for("")) if each.name == name), name)
