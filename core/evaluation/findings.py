"""A run's findings in plain sentences, for readers who will not study the tables."""

from collections.abc import Iterator, Sequence

from core.confusion import Confusion
from core.evaluation.account import Facts
from core.evaluation.comparison import clearly_better
from core.evaluation.details import middle_and_range
from core.evaluation.kcurve import mean_error
from core.evaluation.run import Run
from core.evaluation.scores import calibration
from core.evaluation.tables import FEWEST, Row
from core.methods import DEFAULT_METHODS
from core.numbers import counted, decimal, percent

_CAP, _KNN = DEFAULT_METHODS
_MOST_NAMED = 4


def introduction(run: Run) -> str:
    return (
        "This compares two ways to pick out clients who will do well, on past clients whose outcome is known."
        f" {_capital(_name(run, _CAP))} is a fixed rule. KNN is a vote of the most similar other clients."
    )


def headline(run: Run) -> str:
    pooled, rule = run.pooled, _name(run, _CAP)
    if pooled.too_small:
        return (
            f"Too few to say: {pooled.positives:,} of {counted(pooled.clients, 'client')} did well, and a"
            f" verdict needs at least {FEWEST} of each outcome."
        )
    if not any(pooled.confusion(method).informative for method in DEFAULT_METHODS):
        return f"Neither KNN nor {rule} told clients who did well from those who did not."
    if (better := pooled.more_informative(_CAP, _KNN)) is None:
        return f"Neither KNN nor {rule} was more informative than the other on both kinds of call."
    sure = (
        "by more than chance would explain"
        if clearly_better(pooled, _CAP, _KNN)
        else "but that could be chance"
    )
    sentence = (
        f"{_name(run, better)} was more informative than {_name(run, _CAP if better == _KNN else _KNN)}"
    )
    return _capital(f"{sentence} overall, {sure}.")


def findings(run: Run) -> Facts:
    """What follows the headline. There is nothing more to say of too few clients."""
    if run.pooled.too_small:
        return []
    topics = {
        "Who is found": _errors(run),
        "What a call means": _meaning(run),
        "By region": _regions(run),
        "The estimates": _estimates(run),
        "Groups of clients": _groups(run),
        "The choice of K": _choice_of_k(run),
        "Other samples": _samples(run),
        "Other methods": _others(run),
    }
    return [(topic, text) for topic, said in topics.items() if (text := " ".join(map(_capital, said)))]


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
    knn, cap, rule = run.pooled.confusion(_KNN), run.pooled.confusion(_CAP), _name(run, _CAP)
    yield (
        f"Of the {knn.positives:,} clients who did well, KNN picked out {_share(knn.tp, knn.positives)} and"
        f" {rule} {_share(cap.tp, cap.positives)}. Of the {knn.negatives:,} who did not, KNN wrongly"
        f" picked out {_share(knn.fp, knn.negatives)} and {rule} {_share(cap.fp, cap.negatives)}."
    )


def _meaning(run: Run) -> Iterator[str]:
    yield f"Overall, {percent(run.base_rate, 0)} of clients did well."
    for method in (_KNN, _CAP):
        counts, name = run.pooled.confusion(method), _name(run, method)
        picked, passed = counts.tp + counts.fp, counts.fn + counts.tn
        if not picked or not passed:
            yield f"{name} made the same call for everyone."
            continue
        yield (
            f"Of those whom {name} picked out, {_share(counts.tp, picked)} did,"
            f" against {_share(counts.fn, passed)} of the rest."
        )
        if not counts.informative:
            yield f"So {name} was uninformative."


def _regions(run: Run) -> Iterator[str]:
    regions = run.tables["region"]
    if len(regions) == 1:
        yield "There is one region, so clients were predicted by cross-validation within it."
        return
    judged = [row for row in regions if not row.too_small]
    if judged:
        winners = [
            better
            if (better := row.more_informative(_CAP, _KNN)) and row.confusion(better).informative
            else None
            for row in judged
        ]
        clear = [clearly_better(row, _CAP, _KNN) for row in judged]

        def won(method: str) -> str:
            return (
                f"{winners.count(method)} (beyond chance in {clear.count(method) or 'none'})"
                if method in winners
                else "none"
            )

        which = counted(len(judged), "region") + " large enough to judge" * (len(judged) < len(regions))
        yield (
            f"Of {which}, KNN was the more informative in {won(_KNN)}, and {_name(run, _CAP)} in {won(_CAP)}."
        )
    for method in (_CAP, _KNN):
        if useless := [row for row in judged if not row.confusion(method).informative]:
            yield f"{_name(run, method)} was uninformative in {_listed(useless)}."
    if small := [row for row in regions if row.too_small]:
        yield f"There were too few clients to say in {_listed(small)}."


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
        f" {percent(worst.mean_estimate, 0)}, of whom {_share(worst.positive, worst.clients)} did well."
    )


def _groups(run: Run) -> Iterator[str]:
    """Names a gap only where the two intervals do not overlap."""
    gaps, alike = [], []
    for grouping, rows in run.tables.items():
        missed = {row.label: row.confusion(_KNN).fn_rate for row in rows if not row.too_small}
        if grouping == "region" or len(missed) < 2:
            continue
        most = max(missed, key=lambda group: missed[group].low or 0)
        least = min(missed, key=lambda group: missed[group].high or 0)
        if (missed[most].low or 0) > (missed[least].high or 0):
            ends = (f"{group}: {percent(missed[group].value, 0)}" for group in (least, most))
            gaps.append(f"by {grouping} ({'; '.join(ends)})")
        else:
            alike.append(grouping)
    said = [f"differed {_joined(gaps, 'and')}"] if gaps else []
    said += [f"did not clearly differ by {_joined(alike, 'or')}"] if alike else []
    if said:
        yield f"Among those who did well, the share that KNN missed {', but '.join(said)}."


def _choice_of_k(run: Run) -> Iterator[str]:
    k, error = run.settings.k, mean_error(run.k_curves, majority=True)
    if k <= len(error):
        ours, best = percent(error[k - 1]), percent(error.min())
        yield f"In training, a majority vote at K = {k} was wrong for {ours} of clients."
        if ours == best:
            yield f"No K up to {len(error)} did noticeably better."
        else:
            yield f"The best K up to {len(error)} was {error.argmin() + 1}, with {best}."


def _samples(run: Run) -> Iterator[str]:
    pooled = [sample[-1].confusion(_KNN) for sample in run.samples]
    if pooled and (spread := middle_and_range([counts.dlr_pos for counts in pooled])).value is not None:
        wins = sum(counts.beats(run.pooled.confusion(_CAP)) for counts in pooled)
        yield (
            f"Over {len(pooled)} random samples, KNN's DLR+ ran from {decimal(spread.low)} to"
            f" {decimal(spread.high)}. It was more informative than {_name(run, _CAP)}"
            f" in {wins or 'none'} of them."
        )


def _others(run: Run) -> Iterator[str]:
    pooled = run.pooled
    for method in run.settings.methods:
        if method in DEFAULT_METHODS:
            continue
        rival = _KNN if method in pooled.auc else _CAP
        better = clearly_better(pooled, rival, method)
        relation = {method: "more", rival: "less", None: "not clearly more or less"}[better]
        said = f"{run.label(method)} was {relation} informative than {_name(run, rival)}"
        if rival == _KNN:
            ours, theirs = (decimal(pooled.auc[each].value, 3) for each in (method, rival))
            said += f" (AUC {ours} against {theirs})"
        yield f"{said}."


def _name(run: Run, method: str) -> str:
    return f"the {run.label(method)}" if method == _CAP else run.label(method)


def _share(part: int, whole: int) -> str:
    return percent(part / whole, 0)


def _listed(rows: Sequence[Row]) -> str:
    return _joined([row.label for row in rows], "and") if len(rows) <= _MOST_NAMED else f"{len(rows)} regions"


def _joined(words: Sequence[str], last: str) -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
