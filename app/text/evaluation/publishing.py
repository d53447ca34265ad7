"""What a supervisor reads before a reference takes another's place."""

import numpy as np

from app.text.evaluation.capacity import Hundred
from app.text.evaluation.words import AUC, MEASURES, label, measure, name, outcome
from app.text.table import Heading, ResultTable
from core.evaluation.publishing import Caution, Changes, caution
from core.numbers import counted, percent
from core.prediction.methods.paper import CAP
from core.prediction.reference import Reference
from core.stats.roc import auc

MEASURED = "Each reference was measured on its own clients, held out in turn. In brackets, 95% intervals."
_CAUTIONS = {
    Caution.UNMEASURED: "This reference had too few clients to measure its accuracy.",
    Caution.UNINFORMATIVE: "On held-out clients its calls did no better than guessing.",
    Caution.BELOW_THE_RULE: "On held-out clients it was less informative than {rule}.",
    Caution.BELOW_THE_OLD: "It measured as less informative than the reference in use.",
}


def beside(old: Reference | None, new: Reference) -> ResultTable:
    titles = ["Clients", outcome(new), "Method", "Fewest who vote (K)", "Threshold"]
    titles += ["Called positive, in 100", "Found, in 100", "Missed, in 100"]
    titles += [heading.title for heading in (*MEASURES, AUC)]
    sides = {f"Reference {old.number}, in use": old} if old else {}
    sides[f"Reference {new.number}" if new.number else "New"] = new
    rows = list(zip(titles, *map(_profile, sides.values()), strict=True))
    return ResultTable("References compared", [Heading("", "measure"), *map(Heading, sides)], rows)


def warning(old: Reference | None, new: Reference) -> str:
    found = caution(old, new)
    return _CAUTIONS[found].format(rule=name(new, CAP.name)) if found else ""


def changes_said(changes: Changes | None) -> str:
    if changes is None:
        return "No reference is in use yet."
    tried = counted(changes.compared, "past client")
    if not (changed := changes.to_positive + changes.to_negative):
        return f"Tried on {tried}, no call would change."
    return (
        f"Tried on {tried}, the call would change for {percent(changed / changes.compared)}:"
        f" {changes.to_positive:,} to positive and {changes.to_negative:,} to negative."
    )


def _profile(reference: Reference) -> list[str]:
    settings = [
        f"{len(reference.cases):,}",
        percent(reference.cases.base_rate),
        label(reference, reference.method),
        f"{reference.k:,}",
        percent(reference.threshold),
    ]
    if reference.scores is None:
        return settings + ["not measured"] * (len(MEASURES) + 4)
    area = auc(np.array(reference.scores.positive), np.array(reference.scores.negative))
    record = reference.accuracy[reference.method]
    clients = Hundred.of(record)
    settings += map(str, (clients.called, clients.found, clients.missed))
    return [*settings, *(h.text(measure(h, record)) for h in MEASURES), AUC.text(area)]
