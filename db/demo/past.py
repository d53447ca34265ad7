"""The demo's past: an imported history, decisions signed on some of it, and a named client for each story."""

from datetime import date

import numpy as np
from sqlalchemy import select

from core.columns import UNKNOWN
from core.evaluation.settings import Settings
from core.evaluation.study import Study
from core.instruments.answers import split
from core.prediction.reference import Reference
from core.prediction.result import assess
from core.progress import Progress, part
from core.records.cases import baselines
from core.records.cohort import Cohort
from core.records.episodes import Status, latest, standings
from core.records.matching.hashing import keys_of
from core.records.outcomes import Line, Reason
from core.records.synthetic.cohorts import demo_histories
from core.records.synthetic.simulation import SEED
from db.access.signatures import read_signature, set_signature, signer
from db.analysis.references import publish_default, publish_study
from db.clinic import Clinic
from db.demo.caseload import add_caseload
from db.engine.arrays import load_columns
from db.records.assessments import add_signature
from db.records.clients import read_client
from db.records.course.history import load_history, uuid_at
from db.records.drafts import Content, Decision, Draft, save_draft
from db.schema import clients
from db.transfer.imports import import_cohort

_PILOT = 1_000  # clients
_SIGNED = 140  # first assessments, which is enough for In practice to have something to say
_NOT_REFERRED, _BEGUN = "Example, not referred", "Example, reassessment begun"


def add_past(clinic: Clinic, today: date, progress: Progress) -> None:
    cohort = demo_histories(clinic.instrument, today)
    people, table = cohort.clients, cohort.assessments
    for number, (name, row) in enumerate(_examples(cohort, today).items(), start=1):
        people.client_id[row], people.name[row] = f"DEMO{number}", name
    named = people.name != ""
    first = np.diff(table.client, prepend=UNKNOWN) != 0
    table.assessor[named[table.client] | (first & (table.client < _SIGNED))] = clinic.user.name
    # Decisions need a reference to be signed under, and the last evaluation must come after them.
    pilot = (np.arange(len(people)) < _PILOT) | named
    import_cohort(clinic, cohort.of(pilot), "Synthetic pilot", part(progress, 0.15, 0.2))
    reference = publish_default(clinic, part(progress, 0.2, 0.3))
    set_signature(clinic, "Demo user", "PT")
    _sign_some(clinic, reference, today)
    add_caseload(clinic, reference, today)
    import_cohort(clinic, cohort.of(~pilot), "Synthetic cohort", part(progress, 0.5, 0.8))
    _publish(clinic, cohort, today, reference, part(progress, 0.8, 1))


def _examples(cohort: Cohort, today: date) -> dict[str, int]:
    """By name, a client whose history tells that story. None is a case yet, so the cases stay the paper's."""
    table, ended, size = cohort.assessments, cohort.discharges, len(cohort.clients)
    first, now = baselines(cohort, today), standings(cohort)
    outcomes, order = first.outcomes, np.argsort(table.client[first.row])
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
        if name == _NOT_REFERRED:  # the one with most in their favour
            present = np.unpackbits(table.present[row].view(np.uint8)).reshape(len(row), -1)
            favour = present[outcomes.outcome[row] == 1].mean(axis=0) - present.mean(axis=0)
            found = found[np.argsort(-(present[found] @ favour), kind="stable")]
        chosen[name], free[found[0]] = int(found[0]), False
    return chosen


def _sign_some(clinic: Clinic, reference: Reference, today: date) -> None:
    """The user's own assessments. In one transaction, which is far quicker than signing each."""
    random = np.random.default_rng(SEED)
    with clinic.changing("assessment_signed") as change:
        signed_as = signer(clinic, read_signature(clinic, change.connection))
        history = load_history(clinic, change.connection)
        table, people = history.cohort.assessments, history.cohort.clients
        rows, names = np.lexsort((table.date, people.client_id[table.client])), people.name[table.client]
        for row in rows[table.assessor[rows] == clinic.user.name]:
            own = reference.own_row(uuid_at(history.clients, table.client[row]))
            shown = assess(clinic.instrument, split(clinic.instrument, table.answers[row]), reference, own)
            agrees = bool(names[row]) or random.random() < 0.8
            decision: Decision = (
                "refer" if bool(shown.similar and shown.similar.call) == agrees else "do_not_refer"
            )
            decision = "defer" if names[row] == _NOT_REFERRED else decision
            add_signature(change, uuid_at(history.assessments, row), decision, shown, signer=signed_as)
        (row,) = np.flatnonzero(names == _BEGUN)
        client = read_client(change.connection, uuid_at(history.clients, table.client[row]))
    begun = dict(list(split(clinic.instrument, table.answers[row]).items())[:-2])
    save_draft(clinic, Draft(client, Content(date=str(today), answers=begun)))


def _publish(clinic: Clinic, cohort: Cohort, today: date, pilot: Reference, progress: Progress) -> None:
    """From the cohort at hand, since reading it back would take as long as evaluating it."""
    with clinic.reading() as connection:
        held = load_columns(connection, select(*clients.c["client_id", "client"]))
    key = dict(zip(held["client_id"], keys_of(held["client"]), strict=True))
    study = Study.of(cohort, Settings(), today)
    keys = np.array([key[each] for each in cohort.clients.client_id[study.cases.client]])
    publish_study(clinic, study, keys, progress, replacing=pilot.id)
