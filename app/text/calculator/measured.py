"""An evaluation's and a reference's figures, named for the calculator."""

from dataclasses import replace

from app.text.evaluation.terms import group_name, label
from app.text.threshold import measured_on
from core.evaluation.run import Run
from core.evaluation.tables import GroupResult
from core.prediction.methods.paper import CAP
from core.prediction.reference import Reference
from core.stats.measured import MeasuredPair, MeasuredScores, MeasuredTest, Prefill

NOTHING_MEASURED = "Nothing is measured until a reference is published"


def as_test(run: Run, row: GroupResult, method: str) -> MeasuredTest:
    source = _source(label(run, method), None if row == run.pooled else row)
    return MeasuredTest(source, row.confusion(method), run.synthetic)


def as_pair(run: Run, row: GroupResult, first: str, second: str) -> MeasuredPair:
    names = label(run, first), label(run, second)
    source = _source(" and ".join(names), None if row == run.pooled else row)
    return MeasuredPair(source, names, *row.joint(first, second), run.synthetic)


def as_scores(subject: Run | Reference, method: str, scores: MeasuredScores) -> MeasuredScores:
    return replace(scores, source=_source(label(subject, method)), synthetic=subject.synthetic)


def offers(reference: Reference) -> dict[str, Prefill]:
    """By their captions in a menu."""
    found, method = dict[str, Prefill](), reference.method
    for each, counts in reference.accuracy.items():
        name, tested = label(reference, each), measured_on(counts, len(reference.cases))
        source = f"{name} in reference {reference.number}, {tested} clients held out"
        found[f"{name} as a test"] = MeasuredTest(source, counts, reference.synthetic)
    if reference.joint:
        names = label(reference, CAP.name), label(reference, method)
        both = " and ".join(names)
        found[f"{both} together"] = MeasuredPair(_source(both), names, *reference.joint, reference.synthetic)
    if reference.scores:
        scores = as_scores(reference, method, reference.scores)
        found[f"Cutting the {label(reference, method)} estimates"] = scores
    return found


def _source(methods: str, row: GroupResult | None = None) -> str:
    return f"{methods} in {group_name(row)}" if row else f"{methods} on all held-out clients"
