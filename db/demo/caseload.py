"""The demo's caseloads, with recent decisions and referrals at every step."""

from dataclasses import asdict
from datetime import date, timedelta
from random import Random
from uuid import uuid4

import numpy as np
from sqlalchemy import insert, select

from core.instruments.answers import split
from core.prediction.reference import Reference
from core.prediction.result import assess
from core.records.episodes import latest, standings
from core.records.referrals import URGENCIES, Course, Discipline
from core.records.synthetic.simulation import SEED
from db.caseload.summary import summarise
from db.clinic import Change, Clinic
from db.records.assessments import add_signature
from db.records.course.history import History, load_history, uuid_at
from db.records.drafts import Decision
from db.schema import assessments, assignments, referrals, signatures, users

_NEWEST, _OTHERS = 20, 40  # clients to assign, two in three of them to the user
_RECENT = 60  # days, within which a client's latest assessment is signed
_DISCIPLINES: tuple[Discipline, ...] = ("physiotherapy", "physiotherapy", "occupational_therapy")
_DECISIONS: dict[bool, tuple[Decision, ...]] = {
    True: ("refer", "refer", "defer"),
    False: ("do_not_refer", "defer", "refer"),
}


def add_caseload(clinic: Clinic, reference: Reference, today: date) -> None:
    chance, colleague = Random(SEED), uuid4()
    with clinic.changing("clients_handed_over") as change:
        account = {"clinic": clinic.id, "name": "demo colleague", "role": "clinician", "disabled": False}
        change.connection.execute(insert(users), {"id": colleague, **account})
        history = load_history(clinic, change.connection)
        cohort, table = history.cohort, history.cohort.assessments
        signed = set(change.connection.scalars(select(signatures.c.assessment)))
        last = np.flatnonzero(
            table.date == latest(len(cohort.clients), table.client, table.date)[table.client]
        )
        named = cohort.clients.name != ""
        for example in np.flatnonzero(named).tolist():
            change.add(assignments, client=uuid_at(history.clients, example), clinician=clinic.user.id)
        last = last[(standings(cohort).on_service & ~named)[table.client[last]]]
        last = last[np.lexsort((cohort.clients.client_id[table.client[last]], table.date[last]))][::-1]
        for place, row in enumerate([*last[:_NEWEST], *last[_NEWEST :: len(last) // _OTHERS + 1]]):
            client = uuid_at(history.clients, table.client[row])
            assessment = uuid_at(history.assessments, row)
            change.add(assignments, client=client, clinician=clinic.user.id if place % 3 else colleague)
            if (today - table.date[row].item()).days < _RECENT and assessment not in signed:
                answers = split(clinic.instrument, table.answers[row])
                shown = assess(clinic.instrument, answers, reference, reference.own_row(client))
                decision = chance.choice(_DECISIONS[bool(shown.similar and shown.similar.call)])
                add_signature(change, assessment, decision, shown)
        _refer(change, history, chance, today)
        summarise(clinic, change.connection, None)  # these records were made in no client's name


def _refer(change: Change, history: History, chance: Random, today: date) -> None:
    """Give each decision to refer its referral."""
    query = select(*assessments.c["client", "date"], signatures).join_from(
        signatures, assessments, assessments.c.id == signatures.c.assessment
    )
    rows = change.connection.execute(query.order_by(*assessments.c["date", "answers"])).all()
    ended = history.cohort.discharges
    for row in {row.client: row for row in rows if row.decision == "refer"}.values():
        urgency = chance.choices(URGENCIES, (1, 3, 6))[0]
        course = Course(discipline=chance.choice(_DISCIPLINES), urgency=urgency, made=row.date)
        day = row.date + timedelta(chance.randrange(6))
        wait = timedelta(chance.randrange(3, 12 + 25 * URGENCIES.index(urgency)))
        steps = {
            "sent": day,
            "started": day + wait,
            "ended": day + wait + timedelta(chance.randrange(28, 84)),
        }
        if chance.random() < 0.15:
            steps = {"sent": day, "declined": day + wait}
        theirs = history.clients[ended.client] == np.array(row.client.bytes, "S16")
        until = min([today, *(left for left in ended.date[theirs].tolist() if left >= row.date)])
        values = asdict(course) | {step: on for step, on in steps.items() if on <= until}
        change.add(referrals, client=row.client, referral=row.assessment, assessment=row.assessment, **values)
