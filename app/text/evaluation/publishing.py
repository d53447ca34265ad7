"""What a supervisor reads before a reference takes another's place."""

import numpy as np

from app.text.evaluation.terms import AUC, MEASURES, label, measure, name, outcome
from app.text.table import Heading, ResultTable
from app.text.threshold import in_figures, measured_on
from core.evaluation.publishing import ChangedCalls, Objection, better_method, objection
from core.evaluation.run import Run
from core.numbers import counted, decimal, percent
from core.prediction.methods.paper import CAP, KNN
from core.prediction.methods.weighted import WEIGHTED
from core.prediction.reference import Reference
from core.stats.roc import auc

MEASURED = "Each reference was measured on its own clients, held out in turn. In brackets, 95% intervals."
AT_ONCE = "The form will predict from it at once. Signed assessments stay as they are."
FIRST_REFERENCE = (
    "The form shows similar past clients only once a reference is published. This evaluates the clinic's"
    " clients with the standard settings (K = {k}, the base rate as threshold) and publishes them. You can"
    " read the results, and publish another, under Evaluation."
)
SEE_EVALUATION = "{warning} See Evaluation."
ABOUT_REFERENCES = (
    "A reference is a frozen set of past clients, with its method, K, threshold and evaluation. The form"
    " predicts from the one in use, and each signed assessment names the one that it used."
)
NONE_PUBLISHED = (
    "None is published yet, so the form shows no similar clients. Run an evaluation, then publish it."
)
IN_USE = "Reference {number} is in use"
_CAUTIONS = {
    Objection.UNMEASURED: "This reference had too few clients to measure its accuracy.",
    Objection.UNINFORMATIVE: "On held-out clients its calls did no better than guessing.",
    Objection.BELOW_THE_RULE: "On held-out clients it was less informative than {rule}.",
    Objection.BELOW_THE_OLD: "It measured as less informative than the reference in use.",
}


def beside(old: Reference | None, new: Reference) -> ResultTable:
    titles = ["Clients", outcome(new), "Method", "Nearest who vote (K)", "Threshold"]
    titles += ["Measured on", "In 100: called, found, missed"]
    titles += [heading.title for heading in (*MEASURES, AUC)]
    sides = {f"Reference {old.number}, in use": old} if old else {}
    sides[f"Reference {new.number}" if new.number else "New"] = new
    rows = list(zip(titles, *map(_profile, sides.values()), strict=True))
    return ResultTable("References compared", [Heading("", "measure"), *map(Heading, sides)], rows)


def warning(old: Reference | None, new: Reference) -> str:
    found = objection(old, new)
    return _CAUTIONS[found].format(rule=name(new, CAP.name)) if found else ""


def better_said(run: Run, method: str) -> str:
    """Whether another method measured better than the one about to be published, and by how much."""
    if (found := better_method(run, method)) is None:
        if WEIGHTED.name in run.settings.methods:
            return ""
        return (
            f"{label(run, WEIGHTED.name)} is often more accurate, but this run did not measure it."
            " To compare, add it under Other methods and run again."
        )
    best, lead = found
    areas = " against ".join(decimal(run.pooled.auc[each].value, 3) for each in (best, method))
    said = f"{label(run, best)} measured better on these clients: AUC {areas}, a lead of {decimal(lead, 3)}"
    gain = run.auc_gains.get(best) if method == KNN.name else None
    if gain is None or gain.low is None:
        return f"{said}."
    interval = f"95% interval {decimal(gain.low, 3)} to {decimal(gain.high, 3)}"
    return f"{said} ({interval})." if gain.low > 0 else f"{said}, which could be chance ({interval})."


def changes_said(changes: ChangedCalls | None) -> str:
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
        return settings + ["not measured"] * (len(MEASURES) + 3)
    area = auc(np.array(reference.scores.positive), np.array(reference.scores.negative))
    record = reference.accuracy[reference.method]
    settings += [measured_on(record, len(reference.cases)), in_figures(record)]
    return [*settings, *(h.text(measure(h, record)) for h in MEASURES), AUC.text(area)]
