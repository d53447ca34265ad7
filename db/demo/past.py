"""The demo's past: an imported history, decisions signed on some of it, and a named client for each story."""

from datetime import date

import numpy as np
from sqlalchemy import select

from core.columns import UNKNOWN
from core.instruments.answers import split
from core.prediction.reference import Reference
from core.prediction.result import Result, assess
from core.progress import Progress, part
from core.records.cases import baselines
from core.records.cohort import Cohort
from core.records.episodes import Status, latest, standings
from core.records.outcomes import Line, Reason, derive_outcomes
from core.records.simulation import SEED
from core.records.synthetic import demo_histories
from db.analysis.references import publish_default
from db.clinic import Clinic
from db.demo.caseload import add_caseload
from db.records.assessments import add_signature, sign
from db.records.clients import Client, Details, add_client
from db.records.discharges import record_discharge
from db.records.drafts import Content, Decision, Draft, save_draft
from db.records.history import load_history, uuid_at
from db.schema import clients
from db.transfer.imports import import_cohort

_PILOT = 2_000  # clients
_SIGNED = 180  # first assessments, which is enough for In practice to have something to say
_NOT_REFERRED, _BEGUN = "Example, not referred", "Example, reassessment begun"


def add_past(clinic: Clinic, today: date, progress: Progress) -> None:
    cohort = demo_histories(clinic.instrument, today)
    examples, everyone = _examples(cohort, today), np.arange(len(cohort.clients))
    imported = ~np.isin(everyone, list(examples.values()))
    # Decisions need a reference to be signed under, and the last evaluation must come after them.
    import_cohort(clinic, cohort.of(imported & (everyone < _PILOT)), "Synthetic pilot")
    reference = publish_default(clinic, part(progress, 0.1, 0.2))
    _sign_some(clinic, reference)
    add_caseload(clinic, reference, today)
    for number, (name, row) in enumerate(examples.items(), start=1):
        _add_example(clinic, reference, f"DEMO{number}", name, cohort.of(everyone == row), today)
        progress(0.3 + 0.2 * number / len(examples))
    import_cohort(
        clinic, cohort.of(imported & (everyone >= _PILOT)), "Synthetic cohort", part(progress, 0.5, 0.7)
    )
    publish_default(clinic, part(progress, 0.7, 1))


def _examples(cohort: Cohort, today: date) -> dict[str, int]:
    """By name, a client whose history tells that story. None is a case yet, so the cases stay the paper's."""
    table, ended, size = cohort.assessments, cohort.discharges, len(cohort.clients)
    outcomes, now = derive_outcomes(cohort, today), standings(cohort)
    first = baselines(cohort, outcomes)
    order = np.argsort(table.client[first.row])
    row, free = first.row[order], first.left_out[order] != UNKNOWN
    line, days = outcomes.line[row], (np.datetime64(today) - table.date[row]).astype(int)
    active, visits = now.status == Status.ACTIVE, np.bincount(table.client)
    in_hospital = ended.disposition == "hospital"
    was_in_hospital = ~np.isnat(latest(size, ended.client[in_hospital], ended.date[in_hospital]))
    due = active & (line == Line.UNKNOWN) & (days > 300) & (days < 400)
    stories = {
        "Example, improved": active & (line == Line.IMPROVED) & (visits == 3) & (table.score[row] >= 10),
        "Example, long-term care": (outcomes.reason[row] == Reason.LONG_TERM_CARE) & (visits == 2),
        "Example, discharged home": (line == Line.STAYED_HOME) & (visits == 1),
        "Example, follow-up due": due & ~was_in_hospital,
        "Example, outcome missing": (line == Line.UNKNOWN) & (days > 500) & active,
        _NOT_REFERRED: active & (visits == 1) & (days < 30),
        _BEGUN: active & (visits == 1) & (days > 150),
        "Example, in hospital": (now.status == Status.IN_HOSPITAL) & (visits == 1),
        "Example, back from hospital": due & was_in_hospital,
        "Example, readmitted": active & (now.episodes == 2) & (days < 460),
        "Example, deceased": (now.status == Status.DECEASED) & (visits == 1) & (days < 400),
    }
    chosen = {}
    for name, fits in stories.items():
        found = np.flatnonzero(fits & free & (days < 700) & (table.score[row] >= 4))
        found = found[np.argsort(visits[found], kind="stable")]  # each visit takes a while to sign
        if name == _NOT_REFERRED:  # the one with most in their favour
            found = found[np.argsort(-np.bitwise_count(table.present[row[found]]).astype(int), kind="stable")]
        chosen[name], free[found[0]] = int(found[0]), False
    return chosen


def _add_example(
    clinic: Clinic, reference: Reference, client_id: str, name: str, story: Cohort, today: date
) -> Client:
    table, person = story.assessments, story.clients
    details = Details(client_id, name, person.birth_date[0].item(), person.sex.item(), table.region[0])
    client = add_client(clinic, details)
    for row in np.argsort(table.date):
        answers = split(clinic.instrument, table.answers[row])
        shown = assess(clinic.instrument, answers, reference)
        decision: Decision = "defer" if name == _NOT_REFERRED else _decision(shown, agrees=True)
        sign(
            clinic,
            Draft(client, Content(date=str(table.date[row]), answers=answers, decision=decision)),
            shown,
        )
    for day, disposition in sorted(
        zip(story.discharges.date.tolist(), story.discharges.disposition, strict=True)
    ):
        record_discharge(clinic, client.id, day, disposition)
    if name == _BEGUN:
        save_draft(clinic, Draft(client, Content(date=str(today), answers=dict(list(answers.items())[:-2]))))
    return client


def _sign_some(clinic: Clinic, reference: Reference) -> None:
    """In one transaction, since signing each by itself would take longer than all the rest of the demo."""
    random = np.random.default_rng(SEED)
    with clinic.changing("assessment_signed") as change:
        some = select(clients.c.client).order_by(clients.c.client_id).limit(_SIGNED)
        history = load_history(clinic, change.connection, only=list(change.connection.scalars(some)))
        table = history.cohort.assessments
        rows = np.lexsort((table.date, history.cohort.clients.client_id[table.client]))
        for row in rows[np.diff(table.client[rows], prepend=UNKNOWN) != 0]:
            own = reference.own_row(uuid_at(history.clients, table.client[row]))
            shown = assess(clinic.instrument, split(clinic.instrument, table.answers[row]), reference, own)
            decision = _decision(shown, agrees=random.random() < 0.8)
            add_signature(change, uuid_at(history.assessments, row), decision, shown)


def _decision(shown: Result, *, agrees: bool) -> Decision:
    return "refer" if bool(shown.similar and shown.similar.call) == agrees else "do_not_refer"
