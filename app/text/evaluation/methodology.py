"""What a run was of, how it was done, and what it cannot show."""

from collections.abc import Iterator

from app.text.evaluation.census import records_end
from app.text.evaluation.technical.paper import comparable
from app.text.evaluation.terms import Facts, group_name, label, name, outcome
from app.text.instruments.names import reconstruction_note
from app.text.outcomes import DISPOSITIONS, LEFT_OUT
from app.text.prediction.methods import method_summary
from app.text.threshold import per_hundred
from core.dates import local_time
from core.evaluation.run import Run
from core.numbers import counted, percent, plain
from core.prediction.methods.paper import CAP, KNN
from core.stats.small_groups import SMALLEST

_UNEVEN_RATES = 0.05


def made(run: Run) -> str:
    return f"{local_time(run.created)}, by RehabLens {run.version}"


def data_facts(run: Run) -> Facts:
    pooled, regions = run.pooled, run.regions
    return [
        ("Source", f"{run.source} (synthetic data)" if run.synthetic else run.source),
        ("Instrument", f"{run.instrument.title} ({counted(len(run.instrument.items), 'item')})"),
        (
            "Clients",
            f"{pooled.clients:,} in {counted(regions, 'region')}, each by their earliest complete assessment",
        ),
        ("Assessed", " to ".join(map(str, run.dates)) if run.dates else "Dates not recorded"),
        *([("Records end", end)] if (end := records_end(run)) else []),
        ("Left out", left_out(run)),
        (outcome(run), f"{pooled.positives:,} ({percent(run.base_rate)}). {_outcome(run)}"),
    ]


def left_out(run: Run) -> str:
    counts = {LEFT_OUT[why]: count for why, count in run.left_out.items()}
    if run.undecided:
        counts[f"{name(run, CAP.name)} lacks an answer, though they vote"] = run.undecided
    total = sum(counts.values())
    reasons = "; ".join(f"{reason} ({count:,})" for reason, count in counts.items())
    return f"{total:,} of {counted(run.census.clients, 'client')}: {reasons}" if total else "Nobody"


def threshold_said(run: Run) -> str:
    return (
        f"KNN is positive at or above {_threshold(run)}."
        f" {per_hundred(run.instrument, run.pooled.confusion(KNN.name))}"
    )


def method_facts(run: Run) -> Facts:
    settings = run.settings
    facts = [
        (label(run, CAP.name), f"{_rule(run)} {reconstruction_note(run.instrument)}".strip()),
        ("KNN", f"The {settings.k:,} most similar past clients vote, with all who tie"),
        *((label(run, m), method_summary(m)) for m in settings.others),
        ("Threshold", threshold_said(run)),
        ("Held out", _held_out(run)),
    ]
    if settings.most_tested:
        facts.append(
            (
                "Sample",
                f"For speed, a random {run.pooled.clients:,} were tested. All {run.census.cases:,} vote",
            )
        )
    if settings.start or settings.end:
        facts.append(
            ("Dates chosen", f"{settings.start or 'The earliest'} to {settings.end or 'the latest'}")
        )
    random = settings.sample or settings.folds or settings.others
    return [*facts, ("Seed", f"{settings.seed}" if random else f"{settings.seed} (nothing here is random)")]


def learned_from(run: Run) -> str:
    return (
        "What a method learned is shown from one more fit, on all"
        f" {counted(run.earlier or run.census.cases, 'client')}. Its held-out results come"
        " from separate fits, which can differ from that one."
    )


def limits(run: Run) -> list[str]:
    dropped = sum(run.left_out.values())
    texts = [
        "The outcome says what happened, not that care caused it. A client who is called negative may still"
        " gain from care, and the care that these clients received was not taken into account.",
        "This looks back at one set of records. It is not a clinical validation, and results may differ in"
        " other places or later years.",
        "The intervals allow for chance among the clients who were predicted, not for the choice of training"
        " clients or of regions. So a method is credited with skill only on a stricter test than that its"
        " interval leaves out guessing. With many groups, some intervals will miss by chance alone.",
        "Choosing K, the threshold or a method after seeing these results makes them look better than they"
        " will prove on new clients.",
        "Fairness was examined only by region and, where they are recorded, by sex and age.",
    ]
    if dropped:
        share = percent(dropped / run.census.clients)
        texts.insert(
            1, f"{share} of clients were left out, and may differ from the rest. Nothing was imputed."
        )
    if run.settings.folds:
        texts.append("Cross-validation predicts clients from their own region, which can flatter a method.")
    elif run.settings.test_from:
        texts.append(
            f"Some outcomes of the clients assessed before {run.settings.test_from} were not yet known on"
            " that day, so a reference published then would have been older than the one tested."
        )
    elif len(run.tables["region"]) > 1:
        texts += _uneven_training(run)
    if run.folded:
        texts.append(
            f"So that nobody can be picked out, groups of fewer than {SMALLEST} clients are folded in with"
            " others, as are groups with one outcome for all, and those that would leave so few by"
            " subtraction. Where they cannot be, they are left out."
        )
    if comparable(run):
        texts.append(
            "Some details of the built-in RAI-HC instrument are assumptions: which codes count as present,"
            " how dressing is scored, and the days of the follow-up window."
        )
    return texts


def _uneven_training(run: Run) -> Iterator[str]:
    """Where holding out a region leaves a training set quite unlike the whole."""
    clients = run.pooled.clients
    largest = max(run.tables["region"], key=lambda row: row.clients)
    if 2 * largest.clients > clients and not run.settings.most_tested:
        yield (
            f"{percent(largest.clients / clients, 0)} of the clients are in {group_name(largest)}, which"
            f" could be predicted from only the other {clients - largest.clients:,}. The form draws on"
            " everyone, and may do better than measured here."
        )
    rates = [(run.pooled.positives - row.positives) / (clients - row.clients) for row in run.tables["region"]]
    if max(rates) - min(rates) > _UNEVEN_RATES:
        yield (
            "The regions differ so much in outcome that the base rate of those left to learn from ran from"
            f" {percent(min(rates), 0)} to {percent(max(rates), 0)}. A region with a high rate is predicted"
            " from ones with lower, which lowers the AUC of all clients together. The AUC within each"
            " region is the fairer guide."
        )


def _rule(run: Run) -> str:
    rule = run.instrument.protocol
    parts = "; ".join(condition.label for condition in rule.outline)
    if rule.levels or rule.exclusions:
        return f"A fixed rule, positive when it triggers at any level. It looks at: {parts}."
    return f"Positive when all of these hold: {parts}."


def _outcome(run: Run) -> str:
    defined, scale = run.instrument.outcome, run.instrument.scale
    window = defined.follow_up
    if window is None or scale is None:
        return defined.label
    by = f", by {window.least_change} or more," if window.least_change > 1 else ""
    ways = [f"a better {scale.label}{by} {window.earliest} to {window.latest} days later"]
    ways += [
        f"{DISPOSITIONS[way].lower()} and not assessed again within {window.latest} days"
        for way in window.positive_dispositions
    ]
    return f"{defined.label}. Where not given outright: {', or '.join(ways)}. “Who counts” has the whole rule"


def _threshold(run: Run) -> str:
    settings, shown = run.settings, percent(run.threshold, 2)
    if settings.capacity:
        return f"{shown}, for a capacity of {percent(settings.capacity)}"
    if settings.costs:
        needless, missed = map(plain, settings.costs)
        return f"{shown}, from costs of {needless} for a false positive and {missed} for a false negative"
    if settings.threshold is not None:
        return f"{shown}, as typed"
    if settings.test_from:
        return f"the earlier clients' base rate, {shown}"
    if settings.sample or not run.trained:
        return f"the base rate, {shown}"
    low, high = (percent(end(each.threshold for each in run.trained), 2) for end in (min, max))
    return f"each training set's base rate, {low if low == high else f'{low} to {high}'}"


def _held_out(run: Run) -> str:
    settings = run.settings
    if day := settings.test_from:
        drawn = f"a sample of up to {settings.sample:,} of the" if settings.sample else "the"
        return f"Clients assessed from {day} on are predicted from {drawn} {run.earlier:,} assessed before"
    each, others = (
        (f"Each of {len(run.trained)} random folds", "folds")
        if settings.folds
        else ("Each region", "regions")
    )
    if settings.sample is None:
        return f"{each} is predicted from all clients of the other {others}"
    drawn = f"{each} is predicted from {settings.sample:,} clients drawn from the other {others}"
    if any(trained.clients < settings.sample for trained in run.trained):
        return f"{drawn}, or from all where there are fewer (the paper protocol)"
    return f"{drawn} (the paper protocol)"
