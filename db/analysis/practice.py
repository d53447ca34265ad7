"""Signed assessments beside what became of their clients."""

from datetime import date

import numpy as np
from sqlalchemy import Connection, exists, select

from core.columns import UNKNOWN
from core.evaluation.practice import Practice, Signed
from core.instruments.cap import as_call
from core.progress import Progress, quiet
from core.records.outcomes import derive_outcomes
from core.records.validity import impossible
from db.clinic import Clinic
from db.records.course.history import load_history
from db.schema import assessments, clients, live, signatures

_REFERRED = {"refer": True, "do_not_refer": False}


def load_practice(clinic: Clinic, progress: Progress = quiet) -> Practice:
    with clinic.reading("supervisor") as connection:
        return read_practice(clinic, connection, progress)


def read_practice(clinic: Clinic, connection: Connection, progress: Progress) -> Practice:
    signed = signatures.join(assessments, assessments.c.id == signatures.c.assessment)
    history = load_history(clinic, connection, only=select(assessments.c.client).select_from(signed))
    outcomes = derive_outcomes(history.cohort, date.today())
    outcomes.outcome[impossible(history.cohort)[history.cohort.assessments.client]] = UNKNOWN
    early = (outcomes.outcome != UNKNOWN) & outcomes.pending
    order = np.argsort(history.assessments)

    columns = signatures.c["assessment", "cap", "call", "decision"]
    found = Practice()
    query = select(*columns).select_from(signed).where(live(assessments), live(signatures))
    # As in the history, an assessment counts only while its client does.
    query = query.where(exists().where(clients.c.client == assessments.c.client, live(clients)))
    with connection.execute(query) as result:
        for batch in result.partitions(5_000):
            ids = np.array([row.assessment.bytes for row in batch], "S16")
            places = order[np.searchsorted(history.assessments, ids, sorter=order)]
            found = found.adding(
                Signed(
                    row.cap,
                    row.call,
                    _REFERRED.get(row.decision),
                    as_call(outcomes.outcome[place]),
                    bool(early[place]),
                )
                for row, place in zip(batch, places, strict=True)
            )
            progress(found.size / len(order))
    return found
