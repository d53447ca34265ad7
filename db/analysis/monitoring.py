"""Whether the reference in use still fits the clinic's clients."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import numpy as np
from msgspec.structs import replace
from sqlalchemy import select

from core.errors import UserError
from core.evaluation.monitoring import Drift, drift
from core.evaluation.settings import Settings
from core.prediction.methods import DEFAULT_METHODS
from core.prediction.reference import Reference
from core.progress import Progress, part, quiet
from core.records.cases import select_cases
from core.records.matching.hashing import keys_of, mixed
from db.analysis.runs import open_run
from db.clinic import Clinic
from db.engine.arrays import load_columns
from db.records.course.history import load_history, uuid_at
from db.records.mergers import FEW
from db.schema import clients, live

_SAMPLE = 10_000  # clients, of whom a year's are enough to show a drift that matters


@dataclass(frozen=True)
class Misfit:
    reference: Reference
    drift: Drift | None
    outdated: int  # of its cases: those whom the clinic now counts otherwise, or not at all
    remedy: Settings  # of the run that would mend it
    sampled: bool  # so that `outdated` is an estimate


def check_fit(clinic: Clinic, reference: Reference, progress: Progress = quiet) -> Misfit | None:
    """It runs at every sign-in, so of a large clinic it reads only an even sample."""
    with clinic.reading("supervisor") as connection:
        everyone = load_columns(connection, select(clients.c.client).where(live(clients)))["client"]
        step = len(everyone) // _SAMPLE if len(everyone) > FEW else 1
        chosen = np.flatnonzero(keys_of(everyone) % step == 0)
        only = [uuid_at(everyone, row) for row in chosen.tolist()] if step > 1 else None
        history = load_history(clinic, connection, only=only, progress=part(progress, 0, 0.7))
    cases = select_cases(history.cohort, date.today()).cases
    keys = history.client_keys[cases.client]
    found, outdated = drift(reference, cases, keys, part(progress, 0.7, 1)), 0
    if reference.source == clinic.name:  # of a received one's clients it may hold only a part
        then = mixed(reference.keys, reference.cases.outcome.view(np.int8))
        now = mixed(keys, cases.outcome.view(np.int8))
        outdated = step * int(np.count_nonzero(~np.isin(then[reference.keys % step == 0], now)))
    if found is None and not outdated:
        return None
    settings = Settings()
    with suppress(UserError):  # a reference that was received comes without its run
        settings = open_run(clinic, reference.run).run.settings if reference.run else settings
    methods = tuple(dict.fromkeys((*DEFAULT_METHODS, reference.method)))
    start, end = (found.start, None) if found else (settings.start, settings.end)
    remedy = replace(settings, methods=methods, start=start, end=end)
    return Misfit(reference, found, outdated, remedy, step > 1)
