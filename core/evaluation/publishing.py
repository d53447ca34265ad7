"""What a supervisor weighs before a reference takes another's place."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from core.columns import Bits
from core.errors import UserError
from core.evaluation.run import Run
from core.evaluation.study import Study
from core.evaluation.tables import FEWEST
from core.evaluation.verdicts import skilled
from core.numbers import counted, decimal
from core.prediction.features import Features
from core.prediction.hamming import MAX_TABLE_BITS
from core.prediction.methods import METHODS
from core.prediction.methods.paper import CAP
from core.prediction.reference import Reference
from core.prediction.votes import USUALLY_ENOUGH, Votes
from core.progress import Progress, part, quiet
from core.records.cases import Cases
from core.records.matching.hashing import find

# Enough to know the share that would change to within a point, however large the clinic.
_MOST_COMPARED = 25_000
_LEAST_LEAD = 0.001  # of an AUC, as it is shown


class Objection(Enum):
    """A reason to think twice."""

    UNMEASURED = auto()
    UNINFORMATIVE = auto()
    BELOW_THE_RULE = auto()
    BELOW_THE_OLD = auto()


@dataclass(frozen=True)
class ChangedCalls:
    """How the calls on past clients would differ."""

    compared: int
    to_positive: int
    to_negative: int


def check_publishable(run: Run) -> None:
    if run.settings.sample is not None:
        raise UserError(
            "The paper protocol measures samples, but the form predicts from every case."
            " To publish, run the evaluation without it."
        )
    if run.settings.test_from:
        raise UserError(
            "A test on later years learns from earlier clients only, but the form predicts from every case."
            " To publish, hold out regions or folds instead."
        )


def check_skill(run: Run, method: str) -> None:
    """Clinicians would take its estimates for knowledge."""
    if run.pooled.too_small:
        raise UserError(
            f"This cannot be published yet. It takes at least {FEWEST} clients of each outcome to show that"
            f" a reference does better than chance, and usually about {USUALLY_ENOUGH} in all."
        )
    if not skilled(run, method):
        few = run.pooled.clients < USUALLY_ENOUGH
        advice = f" It usually takes about {USUALLY_ENOUGH} clients." if few else ""
        raise UserError(
            f"This cannot be published: on {counted(run.pooled.clients, 'held-out client')} it was no better"
            f" than chance, or too little to be sure of (AUC {decimal(run.pooled.auc[method].value)}, DLR+"
            f" {decimal(run.pooled.confusion(method).dlr_pos.value)}).{advice}"
        )


def most_tested(study: Study) -> int | None:
    """For publishing at once. With many items KNN takes nearly quadratic time, so only some are tested."""
    many_items = len(study.instrument.predictors) > MAX_TABLE_BITS
    return _MOST_COMPARED if many_items and len(study.cases) > _MOST_COMPARED else None


def better_method(run: Run, method: str) -> tuple[str, float] | None:
    """The method that the form could use and that had the highest AUC, and its lead, if that is another."""
    areas = {
        m: area.value for m, area in run.pooled.auc.items() if METHODS[m].voting and area.value is not None
    }
    if method not in areas:
        return None
    best = max(areas, key=areas.__getitem__)
    lead = areas[best] - areas[method]
    return (best, lead) if lead >= _LEAST_LEAD else None


def objection(old: Reference | None, new: Reference) -> Objection | None:
    record = new.accuracy.get(new.method)
    if record is None:
        return Objection.UNMEASURED
    if not record.informative:
        return Objection.UNINFORMATIVE
    if new.accuracy[CAP.name].beats(record):
        return Objection.BELOW_THE_RULE
    if old and old.method in old.accuracy and old.accuracy[old.method].beats(record):
        return Objection.BELOW_THE_OLD
    return None


def changed_calls(old: Reference, new: Reference, progress: Progress = quiet) -> ChangedCalls:
    """Both references' calls on the new one's clients, none of whom votes on themselves."""
    # Cases are in a shuffled order, so the first ones are a fair sample.
    cases, keys = new.cases.take(slice(_MOST_COMPARED)), new.keys[:_MOST_COMPARED]
    before = votes_without_their_own(old, cases, keys, part(progress, 0, 0.5)).reach(old.threshold)
    after = votes_without_their_own(new, cases, keys, part(progress, 0.5, 1)).reach(new.threshold)
    return ChangedCalls(
        len(keys), int(np.count_nonzero(after & ~before)), int(np.count_nonzero(before & ~after))
    )


def votes_without_their_own(reference: Reference, cases: Cases, keys: Bits, progress: Progress) -> Votes:
    own = find(keys, reference.keys)
    return reference.voter.vote(Features.of(reference.instrument, cases), own=own, progress=progress)
