"""A run's findings in plain sentences, for readers who will not study the tables."""

from collections.abc import Iterator, Sequence
from itertools import chain

from app.text.evaluation import census
from app.text.evaluation.over_time import monitoring
from app.text.evaluation.technical.details import middle_and_range
from app.text.evaluation.terms import (
    GROUPINGS,
    Facts,
    OfInstrument,
    did_well,
    do_well,
    group_in_words,
    group_name,
    label,
    name,
    share,
)
from app.text.phrases import capital, listed
from core.evaluation.groups import Grouping
from core.evaluation.kcurve import mean_curve
from core.evaluation.run import Run
from core.evaluation.tables import FEWEST, GroupResult
from core.evaluation.verdicts import clearly_better, more_informative, most_missed, rival, skilled
from core.numbers import counted, decimal, percent
from core.prediction.methods import DEFAULT_METHODS
from core.stats.confusion import Confusion
from core.stats.roc import calibration

_CAP, _KNN = DEFAULT_METHODS
_MOST_NAMED = 4
_NOTICEABLE = 0.002  # of the Brier score
PEOPLE: tuple[Grouping, ...] = ("sex", "age", "region")


def introduction(run: Run) -> str:
    return (
        f"This compares two ways to pick out clients who will {do_well(run)}, on past clients whose outcome"
        f" is known: {name(run, _CAP)}, a fixed rule, and KNN, a vote of other clients."
    )


def headline(run: Run) -> str:
    pooled, rule = run.pooled, name(run, _CAP)
    if pooled.too_small:
        return (
            f"Too few to say: {pooled.positives:,} of {counted(pooled.clients, 'client')} {did_well(run)},"
            f" and a verdict needs at least {FEWEST} of each outcome."
        )
    telling = [method for method in DEFAULT_METHODS if skilled(run, method)]
    if not telling:
        return f"Neither KNN nor {rule} told clients apart better than chance could."
    if better := more_informative(run, pooled, _CAP, _KNN):
        winner, loser = capital(name(run, better)), name(run, _other(better))
        if clearly_better(run, pooled, _CAP, _KNN):
            return f"{winner} was more informative than {loser} overall, by more than chance would explain."
        return f"{winner} was more informative than {loser} overall, but that could be chance."
    if len(telling) == 1:
        return (
            f"{capital(name(run, telling[0]))} did better than chance, and {name(run, _other(telling[0]))}"
            " did not."
        )
    return f"Neither KNN nor {rule} was more informative than the other on both kinds of call."


def findings(run: Run) -> Facts:
    """What follows the headline. There is nothing more to say of too few clients."""
    if run.pooled.too_small:
        return []
    topics = {
        "Who is found": _errors(run),
        "What calls mean": _meaning(run),
        "Nothing to regain": census.room_said(run),
        "Unknown outcomes": census.unknown_said(run),
        "Over the years": monitoring.trend(run),
        "Case mix": monitoring.mix_said(run),
        "By region": regions(run),
        "The estimates": _estimates(run),
        "Groups of clients": chain(fairness(run, _KNN), fairness(run, _CAP), monitoring.outliers(run)),
        "The choice of K": choice_of_k(run),
        "Other samples": _samples(run),
        "Other methods": _others(run),
    }
    return [(topic, text) for topic, said in topics.items() if (text := " ".join(said))]


def in_words(subject: OfInstrument, counts: Confusion) -> str:
    """One confusion matrix, read by its columns and then by its rows."""
    well = did_well(subject)
    parts = [
        (f"who {well}", "were missed (FN)", counts.fn, counts.positives),
        ("who did not", "were wrongly called positive (FP)", counts.fp, counts.negatives),
        ("called positive", well, counts.tp, counts.called),
        ("called negative", well, counts.fn, counts.fn + counts.tn),
    ]
    said = [
        f"Of the {whole:,} {who}, {percent(part / whole)} {what}." if whole else ""
        for who, what, part, whole in parts
    ]
    return "\n".join(" ".join(filter(None, line)) for line in (said[:2], said[2:]))


def regions(run: Run) -> Iterator[str]:
    rows = run.tables["region"]
    if len(rows) == 1:
        yield "There are no regions to compare."
        return
    judged = [row for row in rows if not row.too_small]
    if judged and any(skilled(run, method) for method in DEFAULT_METHODS):
        count = counted(len(judged), "region")
        which = count if len(judged) == len(rows) else f"{count} large enough to judge"
        yield (
            f"Of {which}, KNN was the more informative in {_wins(run, judged, _KNN)},"
            f" and {name(run, _CAP)} in {_wins(run, judged, _CAP)}."
        )
    for method in (_CAP, _KNN):
        if useless := [row for row in judged if not row.confusion(method).informative]:
            yield f"{capital(name(run, method))} was uninformative in {_listed(useless)}."
    if small := [row for row in rows if row.too_small]:
        yield f"In {_listed(small)}, fewer than {FEWEST} clients had one of the two outcomes: too few to say."


def fairness(run: Run, method: str) -> Iterator[str]:
    """Names the worst group of each kind, however small or uncertain, and says how sure that is."""
    worst = {by: found for by in PEOPLE if (found := most_missed(run.tables.get(by, ()), method))}
    if not worst:
        return
    overall = percent(run.pooled.confusion(method).fn_rate.value, 0)
    yield f"{capital(name(run, method))} missed {overall} of all who {did_well(run)}."
    for by, found in worst.items():
        named = [
            f"{group_in_words(by, row)} ({percent(row.confusion(method).fn_rate.value, 0)},"
            f" {_certainty(row, clear)})"
            for row, clear in found
        ]
        yield f"By {GROUPINGS[by].lower()}, it missed most in {', then '.join(named)}."


def choice_of_k(run: Run) -> Iterator[str]:
    k, curves = run.settings.k, run.k_curves
    if not curves or k > len(majority := mean_curve([curve.majority for curve in curves])):
        return
    if len(brier := mean_curve([curve.brier for curve in curves])):
        ours = f"In training, K = {k:,} had a Brier score of {decimal(brier[k - 1], 3)}"
        if brier[k - 1] - brier.min() < _NOTICEABLE:
            yield f"{ours}, and no K up to {len(brier)} did noticeably better."
        else:
            yield (
                f"{ours}. The best for any K up to {len(brier)} was {decimal(brier.min(), 3)},"
                f" at K = {brier.argmin() + 1}."
            )
    at_threshold = mean_curve([curve.at_threshold for curve in curves])
    yield (
        f"At K = {k:,}, a majority vote was wrong for {percent(majority[k - 1])} of clients, and a call at"
        f" the threshold for {percent(at_threshold[k - 1])}. Those errors are no guide to K: calling fewer"
        " clients can lower them."
    )


def _certainty(row: GroupResult, clear: bool) -> str:
    return "too few to judge" if row.too_small else "beyond chance" if clear else "could be chance"


def _errors(run: Run) -> Iterator[str]:
    knn, cap, rule = run.pooled.confusion(_KNN), run.pooled.confusion(_CAP), name(run, _CAP)
    yield (
        f"Of the {knn.positives:,} clients who {did_well(run)}, KNN picked out"
        f" {share(knn.tp, knn.positives)} and {rule} {share(cap.tp, cap.positives)}. Of the"
        f" {knn.negatives:,} who did not, KNN wrongly picked out {share(knn.fp, knn.negatives)} and {rule}"
        f" {share(cap.fp, cap.negatives)}."
    )


def _meaning(run: Run) -> Iterator[str]:
    yield f"Overall, {percent(run.base_rate, 0)} of clients {did_well(run)}."
    for method in (_KNN, _CAP):
        counts, who = run.pooled.confusion(method), name(run, method)
        if counts.called in (0, counts.total):
            yield f"{capital(who)} made the same call for everyone."
            continue
        yield (
            f"Of those whom {who} picked out, {share(counts.tp, counts.called)} did,"
            f" against {share(counts.fn, counts.fn + counts.tn)} of the rest."
        )
        if not counts.informative:
            yield f"So {who} was uninformative."
        elif not skilled(run, method):
            yield "That could be chance."


def _wins(run: Run, rows: Sequence[GroupResult], method: str) -> str:
    won = [row for row in rows if more_informative(run, row, _CAP, _KNN) == method]
    clear = sum(clearly_better(run, row, _CAP, _KNN) == method for row in won)
    return f"{len(won)} (beyond chance in {clear or 'none'})" if won else "none"


def _estimates(run: Run) -> Iterator[str]:
    yield (
        f"Given one client who {did_well(run)} and one who did not, KNN gave the first the higher estimate"
        f" {percent(run.pooled.auc[_KNN].value, 0)} of the time (its AUC; 50% is guessing)."
    )
    if not skilled(run, _KNN):
        yield "That is not enough to rule out chance."
    if run.pooled.expected:
        yield (
            f"Its estimates averaged {share(run.pooled.expected[_KNN], run.pooled.clients)}, where"
            f" {percent(run.base_rate, 0)} {did_well(run)}."
        )
    bands = calibration(run.scores[_KNN])
    worst = max(bands, key=lambda band: abs(band.positive / band.clients - band.mean_estimate))
    yield (
        f"They were furthest off among the {counted(worst.clients, 'client')} given about"
        f" {percent(worst.mean_estimate, 0)}, of whom {share(worst.positive, worst.clients)} {did_well(run)}."
    )


def _samples(run: Run) -> Iterator[str]:
    pooled = [sample[-1].confusion(_KNN) for sample in run.samples]
    if pooled and all(sample == run.samples[0] for sample in run.samples):
        yield "All of the samples gave the same result, as they do when each takes in every training client."
    elif pooled and (spread := middle_and_range([counts.dlr_pos for counts in pooled])).value is not None:
        yield (
            f"Over {len(pooled)} random samples, KNN's DLR+ ran from {decimal(spread.low)} to"
            f" {decimal(spread.high)}."
        )
        if skilled(run, _KNN):
            wins = sum(counts.informative and counts.beats(run.pooled.confusion(_CAP)) for counts in pooled)
            yield f"It was more informative than {name(run, _CAP)} in {wins or 'none'} of them."


def _others(run: Run) -> Iterator[str]:
    for method in run.settings.others:
        against = rival(run, method)
        if not skilled(run, method):
            yield f"{label(run, method)}: no better than chance could be."
            continue
        relations = {method: "more", against: "less", None: "not clearly more or less"}
        relation = relations[clearly_better(run, run.pooled, against, method)]
        yield f"{label(run, method)}: its calls were {relation} informative than {name(run, against)}'s."
        if against == _KNN:
            ours, theirs = (decimal(run.pooled.auc[each].value, 3) for each in (method, against))
            yield f"Its AUC was {ours} against {theirs}."


def _other(method: str) -> str:
    return _KNN if method == _CAP else _CAP


def _listed(rows: Sequence[GroupResult]) -> str:
    return listed([group_name(row) for row in rows]) if len(rows) <= _MOST_NAMED else f"{len(rows)} regions"
