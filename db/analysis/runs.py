"""Evaluating a clinic, and the runs that it keeps."""

import hashlib
from dataclasses import dataclass
from datetime import date
from uuid import UUID, uuid4

import msgspec
import numpy as np
from msgspec.structs import replace
from sqlalchemy import select

from core.columns import Bits, factorize
from core.errors import UserError
from core.evaluation.evaluating import evaluate
from core.evaluation.groups import subgroups
from core.evaluation.run import Run
from core.evaluation.settings import Settings
from core.evaluation.study import Study, TooFewError
from core.instruments.versions import same_results
from core.prediction.methods.paper import KNN
from core.progress import Progress, part, quiet
from core.stats.confusion import Hundred
from db.access.late_events import log_now_or_later
from db.analysis.practice import read_practice
from db.clinic import Clinic
from db.formats.details import Detail, RunOutline
from db.formats.runs import NAMES_IN_1, RUN
from db.records.course.history import load_history
from db.records.provenance import Stamp, as_stamp, with_stamp
from db.schema import assessments, audit, believed_time, live, runs


class SavedRun(msgspec.Struct, frozen=True):
    id: UUID
    run: Run
    fingerprint: bytes  # of the cases that it evaluated


@dataclass(frozen=True)
class PastRun:
    id: UUID
    detail: Detail  # of its audit event
    made: Stamp


def run_evaluation(clinic: Clinic, settings: Settings, progress: Progress = quiet) -> SavedRun:
    """Evaluate the clinic's cases, and keep the run."""
    study, _ = load_study(clinic, settings, part(progress, 0, 0.3))
    return evaluate_and_keep(clinic, study, part(progress, 0.3, 1))


def load_study(
    clinic: Clinic, settings: Settings, progress: Progress, *, with_ids: bool = False
) -> tuple[Study, Bits]:
    """Also the `client_key` of each case."""
    with clinic.reading("supervisor") as connection:
        history = load_history(clinic, connection, texts=with_ids, progress=progress)
    cohort, keys = history.cohort, history.client_keys
    del history  # its UUIDs would add to the peak of memory
    study = Study.of(cohort, settings, date.today())
    return study, keys[study.cases.client]


def evaluate_and_keep(clinic: Clinic, study: Study, progress: Progress) -> SavedRun:
    run = evaluate(study, clinic.name, part(progress, 0, 0.95))
    with clinic.reading("supervisor") as connection:
        run = replace(run, practice=read_practice(clinic, connection, part(progress, 0.95, 1)))
    saved = SavedRun(uuid4(), run, fingerprint(study))
    progress(1)  # the last chance to cancel
    with clinic.changing("evaluation_run", role="supervisor", detail=Detail(run=_outline(run))) as change:
        change.add(runs, id=saved.id, body=RUN.to_msgpack(saved))
    return saved


def study_for_export(clinic: Clinic, settings: Settings, progress: Progress = quiet) -> Study:
    """For a table of each client's prediction. It shows their ids, and so is audited as an export."""
    study, _ = load_study(clinic, settings, progress, with_ids=True)
    log_now_or_later(
        clinic, "exported_identified", role="supervisor", detail=Detail(number=len(study.tested))
    )
    return study


def past_runs(clinic: Clinic) -> list[PastRun]:
    """The newest first. Those that a merge brought in were of other clinics' cases, and are left out."""
    query = with_stamp(runs, runs.c.id, audit.c.detail, audit.c.facts).where(audit.c.clinic == clinic.id)
    query = query.order_by(believed_time().desc())
    with clinic.reading("supervisor") as connection:
        return [PastRun(r.id, Detail.read(r.detail, r.facts), as_stamp(r)) for r in connection.execute(query)]


def has_assessments(clinic: Clinic) -> bool:
    with clinic.reading("supervisor") as connection:
        return connection.scalar(select(assessments.c.id).where(live(assessments)).limit(1)) is not None


def open_run(clinic: Clinic, run: UUID) -> SavedRun:
    with clinic.reading("supervisor") as connection:
        body = connection.scalar(select(runs.c.body).filter_by(id=run))
    if body is None:
        raise UserError("That evaluation is kept at the clinic that ran it, not here.")
    return RUN.from_msgpack(body, SavedRun)


def evaluated_study(clinic: Clinic, saved: SavedRun, progress: Progress = quiet) -> tuple[Study, Bits] | None:
    """The cases that a run evaluated, or None if the clinic's records or instrument now give others."""
    if not same_results(saved.run.instrument, clinic.instrument):
        return None
    try:
        study, keys = load_study(clinic, saved.run.settings, progress)
    except TooFewError:
        return None
    return (study, keys) if fingerprint(study) == saved.fingerprint else None


def record_report(clinic: Clinic, run: Run, file_name: str) -> None:
    log_now_or_later(clinic, "report_saved", role="supervisor", detail=Detail(file_name, run=_outline(run)))


def _outline(run: Run) -> RunOutline:
    settings, calls = run.settings, Hundred.of(run.pooled.confusion(KNN.name))
    return RunOutline(
        clients=run.pooled.clients,
        k=settings.k,
        threshold=str(run.threshold),
        start=settings.start,
        end=settings.end,
        capacity=str(settings.capacity) if settings.capacity else None,
        test_from=settings.test_from,
        paper_protocol=bool(settings.sample),
        sampled=run.census.cases if settings.most_tested else None,
        cross_validated=bool(settings.folds),
        other_methods=tuple(settings.others),
        called=calls.called,
        found=calls.found,
        missed=calls.missed,
    )


def fingerprint(study: Study) -> bytes:
    cases = study.cases
    regions, region = factorize(cases.region)
    digest = hashlib.blake2b(msgspec.json.encode(regions), digest_size=16)
    # The answers' width comes from the longest in the clinic, which need not be a case's.
    answers = cases.answers.astype(f"S{np.strings.str_len(cases.answers).max()}", copy=False)
    for column in (answers, cases.outcome, region, cases.date):
        digest.update(column.view(np.uint8).data)
    # A corrected sex or birth date changes the tables too. As counts, since cases that are otherwise alike
    # can come in either order.
    for grouping, groups in subgroups(study).items():
        if grouping == "room":  # it follows from the answers
            continue
        counts = np.bincount(2 * groups.member + study.tested.outcome)
        names = [NAMES_IN_1.get(label, label) for label in groups.labels]  # so format 1's runs stay current
        digest.update(msgspec.json.encode([names, counts.tolist()]))
    return digest.digest()
