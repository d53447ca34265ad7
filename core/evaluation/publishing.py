"""What a supervisor weighs before a reference takes another's place."""

from dataclasses import dataclass

import numpy as np

from core.columns import UNKNOWN, Bits, Bools
from core.evaluation.exhibit import AUC, MEASURES, Heading, ResultTable, measure
from core.evaluation.run import Run, method_label
from core.numbers import counted, percent
from core.prediction.features import Features
from core.prediction.methods.paper import CAP
from core.prediction.reference import Reference
from core.progress import Progress, part, quiet
from core.stats.roc import auc

# Enough to know the share that would change to within a point, however large the clinic.
_MOST_COMPARED = 25_000


@dataclass(frozen=True)
class Changes:
    """How the calls on past clients would differ."""

    compared: int
    to_positive: int
    to_negative: int

    def __str__(self) -> str:
        if not (changed := self.to_positive + self.to_negative):
            return f"Tried on {counted(self.compared, 'past client')}, no call would change."
        return (
            f"Tried on {counted(self.compared, 'past client')}, the call would change for"
            f" {percent(changed / self.compared)}: {self.to_positive:,} to positive and"
            f" {self.to_negative:,} to negative."
        )


def why_unpublishable(run: Run) -> str:
    if run.settings.sample is None:
        return ""
    return (
        "The paper protocol measures samples, but the form predicts from every case."
        " To publish, run the evaluation without it."
    )


def beside(old: Reference | None, new: Reference) -> ResultTable:
    titles = [
        "Clients",
        "Did well",
        "Method",
        "Fewest who vote (K)",
        "Threshold",
        *(h.title for h in (*MEASURES, AUC)),
    ]
    sides = {f"Reference {old.number}, in use": old} if old else {}
    sides[f"Reference {new.number}" if new.number else "New"] = new
    headings = [Heading("", "measure"), *(Heading(title, title) for title in sides)]
    rows = list(zip(titles, *map(_profile, sides.values()), strict=True))
    return ResultTable("References compared", headings, rows)


def caution(old: Reference | None, new: Reference) -> str:
    """A reason to think twice, if there is one."""
    record = new.accuracy.get(new.method)
    if record is None:
        return "This reference had too few clients to measure its accuracy."
    if not record.informative:
        return "On held-out clients its calls were uninformative: they did no better than guessing."
    if new.accuracy[CAP.name].beats(record):
        return f"On held-out clients it was less informative than the {new.instrument.protocol.name}."
    if old and old.method in old.accuracy and old.accuracy[old.method].beats(record):
        return "It measured as less informative than the reference in use."
    return ""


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


def _profile(reference: Reference) -> list[str]:
    settings = [
        f"{len(reference.cases):,}",
        percent(reference.cases.base_rate),
        method_label(reference.instrument, reference.method),
        f"{reference.k:,}",
        percent(reference.threshold),
    ]
    if reference.scores is None:
        return settings + ["not measured"] * (len(MEASURES) + 1)
    area = auc(np.array(reference.scores.positive), np.array(reference.scores.negative))
    record = reference.accuracy[reference.method]
    return [*settings, *(h.text(measure(h, record)) for h in MEASURES), AUC.text(area)]


def _calls(reference: Reference, clients: Features, keys: Bits, progress: Progress) -> Bools:
    order = np.argsort(reference.keys)
    rows = order[np.searchsorted(reference.keys, keys, sorter=order).clip(max=len(order) - 1)]
    own = np.where(reference.keys[rows] == keys, rows, UNKNOWN)
    return reference.voter.vote(clients, own=own, progress=progress).reach(reference.threshold)
