"""A run's findings in plain sentences, for readers who will not study the tables."""

from collections.abc import Iterator, Sequence
from itertools import chain

from app.text.evaluation.details import middle_and_range
from app.text.evaluation.words import Facts, capital, joined, label, name, share
from core.evaluation.groups import NOT_RECORDED
from core.evaluation.kcurve import mean_curve
from core.evaluation.run import Run
from core.evaluation.tables import FEWEST, Row
from core.evaluation.verdicts import clearly_better, rival
from core.numbers import counted, decimal, percent
from core.prediction.methods import DEFAULT_METHODS
from core.stats.confusion import Confusion
from core.stats.roc import calibration

_CAP, _KNN = DEFAULT_METHODS
_MOST_NAMED = 4


def introduction(run: Run) -> str:
    return (
        "This compares two ways to pick out clients who will do well, on past clients whose outcome is known."
        f" {capital(name(run, _CAP))} is a fixed rule. KNN is a vote of the most similar other clients."
    )


def headline(run: Run) -> str:
    pooled, rule = run.pooled, name(run, _CAP)
    if pooled.too_small:
        return (
            f"Too few to say: {pooled.positives:,} of {counted(pooled.clients, 'client')} did well, and a"
            f" verdict needs at least {FEWEST} of each outcome."
        )
    telling = [method for method in DEFAULT_METHODS if pooled.confusion(method).informative]
    if not telling:
        return f"Neither KNN nor {rule} told clients who did well from those who did not."
    if (better := pooled.more_informative(_CAP, _KNN)) is None:
        if len(telling) == 1:  # the other's ratios are not defined, so they cannot be compared
            return capital(
                f"{name(run, _other(telling[0]))} made the same call for everyone, and so told nothing."
            )
        return f"Neither KNN nor {rule} was more informative than the other on both kinds of call."
    sure = (
        "by more than chance would explain"
        if clearly_better(run, pooled, _CAP, _KNN)
        else "but that could be chance"
    )
    return capital(
        f"{name(run, better)} was more informative than {name(run, _other(better))} overall, {sure}."
    )


def findings(run: Run) -> Facts:
    """What follows the headline. There is nothing more to say of too few clients."""
    if run.pooled.too_small:
        return []
    topics = {
        "Who is found": _errors(run),
        "What a call means": _meaning(run),
        "By region": _regions(run),
        "The estimates": _estimates(run),
        "Groups of clients": chain(_groups(run, _KNN), _groups(run, _CAP)),
        "The choice of K": _choice_of_k(run),
        "Other samples": _samples(run),
        "Other methods": _others(run),
    }
    return [(topic, text) for topic, said in topics.items() if (text := " ".join(map(capital, said)))]


def in_words(counts: Confusion) -> str:
    """One confusion matrix, read by its columns and then by its rows."""
    parts = [
        ("who did well", "were missed (FN)", counts.fn, counts.positives),
        ("who did not", "were wrongly called positive (FP)", counts.fp, counts.negatives),
        ("called positive", "did well", counts.tp, counts.tp + counts.fp),
        ("called negative", "did well", counts.fn, counts.fn + counts.tn),
    ]
    said = [
        f"Of the {whole:,} {who}, {percent(part / whole)} {what}." if whole else ""
        for who, what, part, whole in parts
    ]
    return "\n".join(" ".join(filter(None, line)) for line in (said[:2], said[2:]))


def _errors(run: Run) -> Iterator[str]:
    knn, cap, rule = run.pooled.confusion(_KNN), run.pooled.confusion(_CAP), name(run, _CAP)
    yield (
        f"Of the {knn.positives:,} clients who did well, KNN picked out {share(knn.tp, knn.positives)} and"
        f" {rule} {share(cap.tp, cap.positives)}. Of the {knn.negatives:,} who did not, KNN wrongly"
        f" picked out {share(knn.fp, knn.negatives)} and {rule} {share(cap.fp, cap.negatives)}."
    )


def _meaning(run: Run) -> Iterator[str]:
    yield f"Overall, {percent(run.base_rate, 0)} of clients did well."
    for method in (_KNN, _CAP):
        counts, who = run.pooled.confusion(method), name(run, method)
        picked, passed = counts.tp + counts.fp, counts.fn + counts.tn
        if not picked or not passed:
            yield f"{who} made the same call for everyone."
            continue
        yield (
            f"Of those whom {who} picked out, {share(counts.tp, picked)} did,"
            f" against {share(counts.fn, passed)} of the rest."
        )
        if not counts.informative:
            yield f"So {who} was uninformative."


def _regions(run: Run) -> Iterator[str]:
    regions = run.tables["region"]
    if len(regions) == 1:
        yield "There is one region, so clients were predicted by cross-validation within it."
        return
    judged = [row for row in regions if not row.too_small]
    if judged:
        which = counted(len(judged), "region") + " large enough to judge" * (len(judged) < len(regions))
        yield (
            f"Of {which}, KNN was the more informative in {_wins(run, judged, _KNN)},"
            f" and {name(run, _CAP)} in {_wins(run, judged, _CAP)}."
        )
    for method in (_CAP, _KNN):
        if useless := [row for row in judged if not row.confusion(method).informative]:
            yield f"{name(run, method)} was uninformative in {_listed(useless)}."
    if small := [row for row in regions if row.too_small]:
        yield f"In {_listed(small)}, fewer than {FEWEST} clients had one of the two outcomes: too few to say."


def _wins(run: Run, rows: Sequence[Row], method: str) -> str:
    won = [row for row in rows if _outdoes(row.confusion(method), row.confusion(_other(method)))]
    clear = sum(clearly_better(run, row, _CAP, _KNN) == method for row in won)
    return f"{len(won)} (beyond chance in {clear or 'none'})" if won else "none"


def _outdoes(one: Confusion, other: Confusion) -> bool:
    """To be the less misleading of two uninformative methods is no win."""
    return one.informative and one.beats(other)


def _estimates(run: Run) -> Iterator[str]:
    area = run.pooled.auc[_KNN].value
    yield (
        "Given one client who did well and one who did not, KNN gave the first the higher estimate"
        f" {percent(area, 0)} of the time (its AUC; 50% is guessing)."
    )
    bands = calibration(run.scores[_KNN])
    worst = max(bands, key=lambda band: abs(band.positive / band.clients - band.mean_estimate))
    yield (
        f"Its estimates were furthest off among the {counted(worst.clients, 'client')} given about"
        f" {percent(worst.mean_estimate, 0)}, of whom {share(worst.positive, worst.clients)} did well."
    )


def _groups(run: Run, method: str) -> Iterator[str]:
    """Names a gap only where the two intervals do not overlap."""
    gaps, alike = [], []
    for grouping, rows in run.tables.items():
        judged = [row for row in rows if not row.too_small and row.label != NOT_RECORDED]
        missed = {row.label: row.confusion(method).fn_rate for row in judged}
        if grouping == "region" or len(missed) < 2:
            continue
        most = max(missed, key=lambda group: missed[group].low or 0)
        least = min(missed, key=lambda group: missed[group].high or 0)
        if (missed[most].low or 0) > (missed[least].high or 0):
            ends = (f"{group}: {percent(missed[group].value, 0)}" for group in (least, most))
            gaps.append(f"by {grouping} ({'; '.join(ends)})")
        else:
            alike.append(grouping)
    said = [f"differed {joined(gaps, 'and')}"] if gaps else []
    said += [f"did not clearly differ by {joined(alike, 'or')}"] if alike else []
    if said:
        yield f"The share of those who did well whom {name(run, method)} missed {', but '.join(said)}."


def _choice_of_k(run: Run) -> Iterator[str]:
    k = run.settings.k
    calling = {
        True: f"In training, a majority vote at K = {k:,} was wrong for",
        False: "At the threshold, as the form calls, it was wrong for",
    }
    for majority, lead in calling.items():
        error = mean_curve([c.majority if majority else c.at_threshold for c in run.k_curves])
        if k > len(error):
            return
        ours, best = percent(error[k - 1]), percent(error.min())
        rest = (
            f", and no K up to {len(error)} did noticeably better"
            if ours == best
            else f"; the least for any K up to {len(error)} was {best}, at K = {error.argmin() + 1}"
        )
        yield f"{lead} {ours} of clients{rest}."


def _samples(run: Run) -> Iterator[str]:
    pooled = [sample[-1].confusion(_KNN) for sample in run.samples]
    if pooled and not run.sampled:
        yield "The sample size takes in every training client, so all of the samples are the same."
    elif pooled and (spread := middle_and_range([counts.dlr_pos for counts in pooled])).value is not None:
        wins = sum(_outdoes(counts, run.pooled.confusion(_CAP)) for counts in pooled)
        yield (
            f"Over {len(pooled)} random samples, KNN's DLR+ ran from {decimal(spread.low)} to"
            f" {decimal(spread.high)}. It was more informative than {name(run, _CAP)}"
            f" in {wins or 'none'} of them."
        )


def _others(run: Run) -> Iterator[str]:
    for method in run.settings.others:
        against = rival(run, method)
        relations = {method: "more", against: "less", None: "not clearly more or less"}
        relation = relations[clearly_better(run, run.pooled, against, method)]
        said = f"{label(run, method)}: its calls were {relation} informative than {name(run, against)}'s"
        if against == _KNN:
            ours, theirs = (decimal(run.pooled.auc[each].value, 3) for each in (method, against))
            said += f", and its AUC was {ours} against {theirs}"
        yield f"{said}."


def _other(method: str) -> str:
    return _KNN if method == _CAP else _CAP


def _listed(rows: Sequence[Row]) -> str:
    return joined([row.label for row in rows], "and") if len(rows) <= _MOST_NAMED else f"{len(rows)} regions"
