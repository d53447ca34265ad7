"""The report for a board: two pages, with no statistics to learn first."""

from app.text.evaluation.comparison import TOO_SMALL
from app.text.evaluation.terms import (
    CLIENTS,
    METHOD,
    THRESHOLD,
    did_well,
    do_well,
    group_heading,
    group_name,
    label,
    name,
    outcome,
    share,
)
from app.text.instruments.names import reconstruction_note, refers
from app.text.phrases import capital
from app.text.prediction.methods import in_full
from app.text.table import COUNT, WHOLE_PERCENT, Heading, Mark, ResultTable, Value
from core.dates import local_time
from core.evaluation.monitoring import dated, unexpected
from core.evaluation.run import Run
from core.evaluation.tables import GroupResult
from core.evaluation.verdicts import clearly_better, skilled
from core.numbers import counted, percent
from core.prediction.methods import DEFAULT_METHODS, METHODS
from core.stats.confusion import Hundred
from core.stats.small_groups import SMALLEST

_CAP, _KNN = DEFAULT_METHODS
_MOST_REGIONS = 10

RECOMMENDATION, HUNDRED, REGIONS = "Recommendation", "What it means for 100 clients", "Regions at a glance"
TREND, FAIRNESS, LIMITS = "Is it still true?", "Is it fair?", "What this cannot tell you"
NO_TREND = "These records do not show a trend: that takes dated assessments in more than one year."
NO_GROUPS = "There were too few clients, or too little was recorded of them, to compare groups."


def title(run: Run) -> tuple[str, str]:
    subtitle = f"Report for the board · {run.source} · run {local_time(run.created)}"
    return f"How well can we tell who will {do_well(run)}?", subtitle


def introduction(run: Run) -> str:
    when = f", assessed from {run.dates[0].year} to {run.dates[1].year}" if run.dates else ""
    return (
        f"Two ways to pick out clients were tried on {counted(run.pooled.clients, 'past client')}{when}, of"
        f" whom {percent(run.base_rate, 0)} {did_well(run)}. {capital(name(run, _CAP))} is the assessment's"
        " own fixed rule. KNN looks at how similar clients fared. Nobody's own outcome was used to predict"
        f" it. {in_full(run.instrument)}"
    )


def recommendation(run: Run) -> str:
    rule = name(run, _CAP)
    if run.pooled.too_small:
        return "Do not rely on the estimates yet. Too few outcomes are known to judge them."
    better = clearly_better(run, run.pooled, _CAP, _KNN)
    if not skilled(run, _KNN) and not skilled(run, _CAP):
        said = [f"Rely on neither KNN nor {rule}. Here, neither did better than chance could."]
    elif better == _CAP or not skilled(run, _KNN):
        said = [f"Keep {rule} as the aid to clinicians' judgement. KNN did not improve on it."]
    elif better == _KNN:
        said = [f"Use KNN as an aid to clinicians' judgement. It was a better guide than {rule}."]
    elif not skilled(run, _CAP):
        said = [f"Use KNN as an aid to clinicians' judgement. It did better than chance, and {rule} did not."]
    else:
        said = [f"Either KNN or {rule} can aid clinicians' judgement. Neither was clearly the better guide."]
        said.append("Only KNN can be set to the number of clients that there is room for.")
    gains = {
        m: gain.low or 0
        for m, gain in run.auc_gains.items()
        if m != _KNN and METHODS[m].voting and skilled(run, m)
    }
    if gains and max(gains.values()) > 0:
        said.append(
            f"{label(run, max(gains, key=gains.__getitem__))} ranked clients better than KNN: consider it."
        )
    calls = run.pooled.confusion(_KNN)
    if skilled(run, _KNN) and calls.fn > calls.tn:
        said.append(
            f"Rule nobody out on KNN's call: {share(calls.fn, calls.fn + calls.tn)} of those whom it"
            f" passed over {did_well(run)} too."
        )
    years = dated(run.tables.get("year", ()))
    if skilled(run, _KNN) and run.pooled.expected and years and years[-1] in unexpected(run, "year", _KNN):
        said.append(f"The estimates did not fit {years[-1].label}, so first renew them from recent clients.")
    return " ".join(said)


def icons(run: Run, method: str) -> tuple[str, list[str]]:
    """A caption, and a key for each part of a Hundred."""
    clients = Hundred.of(run.pooled.confusion(method))
    caption = (
        f"{capital(name(run, method))} {refers(run.instrument)} {clients.called} in 100 (filled), and finds"
        f" {clients.found} of the {clients.met} who would {do_well(run)} (round)."
    )
    parts = ("found", "missed", "wrongly picked out", "rightly passed over")
    return caption, [f"{count} {part}" for count, part in zip(clients, parts, strict=True)]


def hundred(run: Run) -> ResultTable:
    rows: list[list[Value]] = []
    for method in run.settings.methods:
        clients = Hundred.of(run.pooled.confusion(method))
        threshold = float(run.threshold_of(method)) if method in run.scores else None
        rows.append(
            [label(run, method), threshold, clients.called, clients.found, clients.missed, clients.needless]
        )
    titles = (capital(refers(run.instrument)), "Found", "Missed", "Wrongly picked out")
    return ResultTable(HUNDRED, [METHOD, THRESHOLD, *(Heading(each, style=COUNT) for each in titles)], rows)


def regions(run: Run) -> ResultTable:
    every = run.tables["region"]
    largest = sorted(every, key=lambda row: -row.clients)[:_MOST_REGIONS]
    rows: list[list[Value]] = []
    for row in (row for row in every if row in largest):
        counts = [row.confusion(method) for method in DEFAULT_METHODS]
        shares = [
            s for c in counts for s in (c.called / c.total, c.tp / c.positives if c.positives else None)
        ]
        rows.append([group_name(row), row.clients, row.positives / row.clients, *shares, (_guide(run, row),)])
    headings = [group_heading("region"), CLIENTS, Heading(outcome(run), style=WHOLE_PERCENT)]
    headings += [
        Heading(title, style=WHOLE_PERCENT, group=label(run, method))
        for method in DEFAULT_METHODS
        for title in (capital(refers(run.instrument)), "Finds")
    ]
    note = f"“Finds” is the share that it picked out of those who {did_well(run)}."
    if len(every) > len(largest):
        note += f" These are the {len(largest)} largest of {len(every)}; the technical report has them all."
    return ResultTable(REGIONS, [*headings, Heading("Better guide")], rows, note)


def limits(run: Run) -> list[str]:
    texts = [
        "The outcome says what happened, not what care caused. A client who is passed over may still gain"
        " from care, so no method should decide alone.",
        "This looks back at one set of records. It is not a clinical validation.",
    ]
    if dropped := sum(run.left_out.values()):
        everyone = run.census.clients
        texts.append(f"{share(dropped, everyone)} of clients were left out, and may differ from the rest.")
    if run.settings.most_tested:
        texts.append(f"For speed, a random {run.pooled.clients:,} of the {run.census.cases:,} were tested.")
    if note := reconstruction_note(run.instrument):
        texts.append(note)
    if run.folded:
        texts.append(
            f"Groups of fewer than {SMALLEST} clients, or with one outcome for all, are folded in with"
            " others, so that nobody shows."
        )
    return [*texts, "The technical report gives the method, the intervals and every table."]


def _guide(run: Run, row: GroupResult) -> Mark:
    if row.too_small:
        return TOO_SMALL
    better = clearly_better(run, row, _CAP, _KNN)
    return Mark(label(run, better)) if better else Mark("Neither clearly", "muted")
