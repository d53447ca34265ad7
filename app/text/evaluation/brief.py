"""What the command says of a run, beside its table."""

from collections.abc import Iterator

from app.text.evaluation.findings import headline
from app.text.evaluation.methodology import left_out
from app.text.evaluation.terms import did_well, label
from app.text.instruments.names import reconstruction_note
from app.text.threshold import per_hundred
from core.evaluation.run import Run
from core.numbers import counted, percent, plain


def in_brief(run: Run) -> Iterator[str]:
    if run.synthetic:
        yield "These data are synthetic: the figures say nothing about real care."
    clients = counted(run.pooled.clients, "client")
    regions = counted(len(run.tables["region"]), "region")
    yield f"Evaluated {clients} in {regions}, of whom {percent(run.base_rate)} {did_well(run)}."
    if run.left_out or run.undecided:
        yield f"Left out {left_out(run)}."
    if run.earlier:
        yield f"They were predicted from the {run.earlier:,} assessed before {run.settings.test_from}."
    if run.settings.costs:
        yield f"These costs give a threshold of {percent(run.threshold, 2)}."
    for method in run.thresholds if run.settings.capacity else ():
        yield (
            f"For {label(run, method)}, this capacity gives a threshold of"
            f" {plain(run.threshold_of(method) * 100)}%."
        )
    for method in run.pooled.auc:
        yield (
            f"{label(run, method)} at its threshold:"
            f" {per_hundred(run.instrument, run.pooled.confusion(method))}"
        )
    if remark := reconstruction_note(run.instrument):
        yield remark
    if size := run.settings.sample:
        yield f"Trained on random samples of up to {size:,}, with seed {run.settings.seed}."
    yield headline(run)
