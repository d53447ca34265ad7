"""What a supervisor weighs before a reference takes another's place."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from core.columns import UNKNOWN, Bits, Bools
from core.evaluation.run import Run
from core.prediction.features import Features
from core.prediction.methods.paper import CAP
from core.prediction.reference import Reference
from core.progress import Progress, part, quiet

# Enough to know the share that would change to within a point, however large the clinic.
_MOST_COMPARED = 25_000


class Caution(Enum):
    """A reason to think twice."""

    UNMEASURED = auto()
    UNINFORMATIVE = auto()
    BELOW_THE_RULE = auto()
    BELOW_THE_OLD = auto()


@dataclass(frozen=True)
class Changes:
    """How the calls on past clients would differ."""

    compared: int
    to_positive: int
    to_negative: int


def why_unpublishable(run: Run) -> str:
    if run.settings.sample is None:
        return ""
    return (
        "The paper protocol measures samples, but the form predicts from every case."
        " To publish, run the evaluation without it."
    )


def caution(old: Reference | None, new: Reference) -> Caution | None:
    record = new.accuracy.get(new.method)
    if record is None:
        return Caution.UNMEASURED
    if not record.informative:
        return Caution.UNINFORMATIVE
    if new.accuracy[CAP.name].beats(record):
        return Caution.BELOW_THE_RULE
    if old and old.method in old.accuracy and old.accuracy[old.method].beats(record):
        return Caution.BELOW_THE_OLD
    return None


def changed_calls(old: Reference, new: Reference, progress: Progress = quiet) -> Changes:
    """Both references' calls on the new one's clients, none of whom votes on themselves."""
    # Cases are in a shuffled order, so the first ones are a fair sample.
    clients, keys = (
        Features.of(new.instrument, new.cases.take(slice(_MOST_COMPARED))),
        new.keys[:_MOST_COMPARED],
    )
    before = _calls(old, clients, keys, part(progress, 0, 0.5))
    after = _calls(new, clients, keys, part(progress, 0.5, 1))
    return Changes(len(keys), int(np.count_nonzero(after & ~before)), int(np.count_nonzero(before & ~after)))


def _calls(reference: Reference, clients: Features, keys: Bits, progress: Progress) -> Bools:
    order = np.argsort(reference.keys)
    rows = order[np.searchsorted(reference.keys, keys, sorter=order).clip(max=len(order) - 1)]
    own = np.where(reference.keys[rows] == keys, rows, UNKNOWN)
    return reference.voter.vote(clients, own=own, progress=progress).reach(reference.threshold)
