"""Published references: which one the form uses, and how another takes its place."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from fractions import Fraction
from typing import Any
from uuid import UUID, uuid4

import msgspec
from sqlalchemy import Connection, func, select

from core.columns import Bits
from core.errors import UserError
from core.evaluation.publishing import check_publishable, check_skill, most_tested
from core.evaluation.settings import DEFAULT_FOLDS, Settings
from core.evaluation.study import RegionsError, Study
from core.prediction.methods import METHODS
from core.prediction.methods.learned import Learned
from core.prediction.methods.paper import CAP, KNN
from core.prediction.published_cases import PublishedCases
from core.prediction.reference import Reference
from core.progress import Progress, part, quiet
from core.stats.confusion import Confusion
from core.stats.measured import JointCounts, MeasuredScores
from db.analysis.runs import SavedRun, evaluate_and_keep, evaluated_study, load_study
from db.clinic import Change, ChangedElsewhereError, Clinic
from db.formats.details import Detail
from db.formats.instruments import stored_instrument
from db.formats.references import METADATA, pack_cases, unpack_cases
from db.instruments import check_in_force, text_in_force
from db.records.provenance import Stamp, as_stamp, with_stamp
from db.rights.opt_outs import check_willing
from db.schema import publications, reference_sets


class ReferenceMetadata(msgspec.Struct, frozen=True, kw_only=True):
    """All of a reference but its cases. See `Reference` for the fields that they share."""

    created: datetime
    source: str
    synthetic: bool
    size: int
    method: str
    k: int
    threshold: tuple[int, int]
    learned: Learned | None
    accuracy: dict[str, Confusion]
    scores: MeasuredScores | None
    joint: tuple[JointCounts, JointCounts] | None

    @classmethod
    def of(cls, reference: Reference) -> "ReferenceMetadata":
        values: dict[str, Any] = vars(reference) | {
            "size": len(reference.cases),
            "threshold": reference.threshold.as_integer_ratio(),
        }
        return cls(**{name: values[name] for name in cls.__struct_fields__})


@dataclass(frozen=True)
class ReferenceVersion:
    """A reference that this clinic has used."""

    id: UUID
    number: int
    run: UUID | None
    head: ReferenceMetadata
    last_chosen: Stamp
    in_use: bool


def current_reference(clinic: Clinic, known: Reference | None = None) -> Reference | None:
    """The reference that the form uses. If that is still `known`, it is returned without loading again."""
    with clinic.reading() as connection:
        in_use = _in_use(clinic, connection)
        if in_use is None:
            return None
        if known and known.id == in_use:
            head = connection.execute(select(reference_sets.c.head).filter_by(id=in_use)).scalar_one()
            if msgspec.json.decode(head)["size"] == len(known.cases):  # an erasure can take a case out
                return known
        return _read(connection, in_use)


def versions(clinic: Clinic) -> list[ReferenceVersion]:
    """The one in use first, then the others by when they were last in use."""
    chosen = with_stamp(publications, publications.c.reference).where(publications.c.clinic == clinic.id)
    with clinic.reading("supervisor") as connection:
        stamps: dict[UUID, Stamp] = {}
        for choice in connection.execute(chosen.order_by(publications.c.sequence.desc())):
            stamps.setdefault(choice.reference, as_stamp(choice))
        query = select(*reference_sets.c["id", "number", "run", "head"])
        rows = {row.id: row for row in connection.execute(query.where(reference_sets.c.id.in_(stamps)))}
    heads = {id: METADATA.from_json(row.head, ReferenceMetadata) for id, row in rows.items()}
    return [
        ReferenceVersion(id, rows[id].number, rows[id].run, heads[id], stamp, in_use=place == 0)
        for place, (id, stamp) in enumerate(stamps.items())
    ]


def propose(clinic: Clinic, saved: SavedRun, method: str, progress: Progress = quiet) -> Reference:
    """The reference that a run measured, to look at before `publish`. It has no number yet."""
    check_publishable(saved.run)
    evaluated = evaluated_study(clinic, saved, part(progress, 0, 0.7))
    if evaluated is None:
        raise UserError(
            "The clinic's cases or instrument have changed since this run. Run the evaluation again."
        )
    return _measured(_unmeasured(clinic, *evaluated, method, part(progress, 0.7, 1)), saved)


def publish(clinic: Clinic, proposal: Reference, *, replacing: UUID | None) -> Reference:
    """Number a proposal and put it in use. `replacing` is the reference that the supervisor saw in use."""
    reference = replace(proposal, created=datetime.now(UTC))
    head = ReferenceMetadata.of(reference)
    row = {"head": METADATA.to_json(head), "cases": pack_cases(reference.cases, reference.keys)}
    ours = select(publications.c.reference).filter_by(clinic=clinic.id)
    with clinic.reading("supervisor") as connection:
        last = connection.scalar(
            select(func.max(reference_sets.c.number)).where(reference_sets.c.id.in_(ours))
        )
    number = (last or 0) + 1
    with clinic.changing("reference_published", role="supervisor", detail=Detail(number=number)) as change:
        _check_in_use(clinic, change, replacing)
        check_willing(change.connection, reference.keys)
        check_in_force(replace(clinic, instrument=reference.instrument), change.connection)
        row["instrument"] = text_in_force(change.connection)
        change.add(reference_sets, id=reference.id, number=number, run=reference.run, **row)
        put_in_use(clinic, change, reference.id)
    return replace(reference, number=number)


def publish_default(clinic: Clinic, progress: Progress = quiet) -> Reference:
    """Evaluate the cases with the default settings, keep the run, and publish KNN.

    Where regions cannot be held out it cross-validates.
    """
    with clinic.reading("supervisor") as connection:
        in_use = _in_use(clinic, connection)
    study, keys = load_study(clinic, Settings(), part(progress, 0, 0.3))
    return publish_study(clinic, study, keys, part(progress, 0.3, 1), replacing=in_use)


def publish_study(
    clinic: Clinic, study: Study, keys: Bits, progress: Progress, *, replacing: UUID | None
) -> Reference:
    """`publish_default`, for cases that are already loaded."""
    proposal = _unmeasured(clinic, study, keys, KNN.name, quiet)

    def measure(folds: int | None) -> SavedRun:
        settings = Settings(folds=folds, most_tested=most_tested(study))
        return evaluate_and_keep(clinic, replace(study, settings=settings), progress)

    try:
        saved = measure(None)
    except RegionsError:
        saved = measure(DEFAULT_FOLDS)
    return publish(clinic, _measured(proposal, saved), replacing=replacing)


def load_version(clinic: Clinic, version: ReferenceVersion) -> Reference:
    with clinic.reading("supervisor") as connection:
        return _read(connection, version.id)


def go_back(clinic: Clinic, reference: Reference, *, replacing: UUID | None) -> None:
    """Put an earlier reference in use again, under its own number."""
    detail = Detail(number=reference.number)
    with clinic.changing("reference_reverted", role="supervisor", detail=detail) as change:
        _check_in_use(clinic, change, replacing)
        check_willing(change.connection, reference.keys)
        put_in_use(clinic, change, reference.id)


def put_in_use(clinic: Clinic, change: Change, reference: UUID) -> None:
    last = change.connection.scalar(select(func.max(publications.c.sequence)).filter_by(clinic=clinic.id))
    change.add(publications, clinic=clinic.id, sequence=(last or 0) + 1, reference=reference)


def _in_use(clinic: Clinic, connection: Connection) -> UUID | None:
    query = select(publications.c.reference).filter_by(clinic=clinic.id)
    in_use: UUID | None = connection.scalar(query.order_by(publications.c.sequence.desc()).limit(1))
    return in_use


def _check_in_use(clinic: Clinic, change: Change, expected: UUID | None) -> None:
    if _in_use(clinic, change.connection) != expected:
        raise ChangedElsewhereError("Someone else has just changed the reference in use. Compare again.")


def _read(connection: Connection, reference: UUID) -> Reference:
    row = connection.execute(select(reference_sets).filter_by(id=reference)).one()
    head = msgspec.structs.asdict(METADATA.from_json(row.head, ReferenceMetadata))
    del head["size"]
    head["threshold"] = Fraction(*head["threshold"])
    cases, keys = unpack_cases(row.cases)
    instrument = stored_instrument(row.instrument)
    return Reference(row.id, row.number, instrument=instrument, cases=cases, keys=keys, run=row.run, **head)


def _unmeasured(clinic: Clinic, study: Study, keys: Bits, method: str, progress: Progress) -> Reference:
    voting, training = METHODS[method].voting, study.whole
    if voting is None:
        raise UserError(f"The method “{method}” has no similar clients to show, so the form cannot use it.")
    if study.cases.base_rate in (0, 1):
        raise UserError("Every one of these clients had the same outcome, so they cannot tell clients apart.")
    learned = voting.learn(training, progress)
    voter = voting.build(training, learned)
    return Reference(
        id=uuid4(),
        number=0,
        created=datetime.now(UTC),
        source=clinic.name,
        synthetic=clinic.synthetic,
        instrument=clinic.instrument,
        cases=PublishedCases.of(clinic.instrument, study.cases, with_age=voter.reads_age),
        keys=keys,
        method=method,
        k=voter.k,
        threshold=training.threshold,
        learned=learned,
        accuracy={},
    )


def _measured(reference: Reference, saved: SavedRun) -> Reference:
    run, method = saved.run, reference.method
    if method not in run.settings.methods:
        raise UserError(f"This run did not evaluate the method “{method}”.")
    check_skill(run, method)
    accuracy = {name: run.pooled.confusion(name) for name in (CAP.name, method)}
    joint = run.pooled.joint(CAP.name, method)
    threshold, scores = run.threshold_of(method), run.scores[method]
    return replace(
        reference, threshold=threshold, accuracy=accuracy, scores=scores, joint=joint, run=saved.id
    )
