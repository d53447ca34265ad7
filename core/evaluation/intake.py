"""Case mix: who was taken in and how they were called. It is known at once, a year before their outcomes."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct

from core.columns import UNKNOWN, Bools, Ints
from core.evaluation.groups import ORDERED, Grouping, assessors, recorded, years
from core.evaluation.study import Groups, Study
from core.prediction.features import Features
from core.prediction.methods.paper import CAP, KNN
from core.progress import Progress
from core.records.cases import Cases
from core.stats.small_groups import SMALLEST, fold_groups


class Mix(Struct, frozen=True):
    """One group's clients, with or without an outcome."""

    label: str
    clients: int
    expected: float  # the sum of their KNN estimates
    called: dict[str, int]  # positive, by method
    items: tuple[int, ...]  # the clients in whom each item was present

    @classmethod
    def together(cls, label: str, groups: Sequence["Mix"]) -> "Mix":
        return cls(
            label,
            sum(group.clients for group in groups),
            sum(group.expected for group in groups),
            {method: sum(group.called[method] for group in groups) for method in groups[0].called},
            tuple(map(sum, zip(*(group.items for group in groups), strict=True))),
        )


class Intake(Struct, frozen=True):
    groups: tuple[Mix, ...]
    hosts: tuple[int, ...]  # as `fold_groups` gives them


def intake(study: Study, shown: Mapping[Grouping, Ints], progress: Progress) -> dict[Grouping, Intake]:
    """As the form would call each client. `shown` has the tested clients' groups, as reports fold them."""
    clients = Cases.concatenate([study.cases, study.awaiting]) if len(study.awaiting) else study.cases
    tested = np.flatnonzero(study.is_tested)
    own = np.full(len(clients), UNKNOWN)
    own[np.flatnonzero(study.may_teach)] = np.arange(np.count_nonzero(study.may_teach))
    if len(clients) - len(tested) < SMALLEST:  # taking away the tested clients would leave just these few
        clients, own, tested = study.tested, own[tested], np.arange(len(tested))
    groupings = recorded({"year": years(clients.date), "assessor": assessors(clients.assessor)})
    training = study.whole
    if not groupings or len(training.outcome) <= training.k:
        return {}
    assert KNN.voting is not None
    features = Features.of(training.instrument, clients)
    calls = {CAP.name: CAP.fit(training, progress).predict(features).call}
    votes = KNN.voting.build(training, None).vote(features, own=own, progress=progress)
    calls[KNN.name] = votes.reach(training.threshold)
    estimate = votes.probability
    bits = [np.uint64(1 << n) for n in range(len(training.instrument.predictors))]

    def mix(label: str, rows: Ints) -> Mix:
        called, pattern = {m: int(call[rows].sum()) for m, call in calls.items()}, clients.pattern[rows]
        items = tuple(int(np.count_nonzero(pattern & bit)) for bit in bits)
        return Mix(label, len(rows), float(estimate[rows].sum()), called, items)

    shown = shown if len(tested) >= SMALLEST else {}  # no report shows so few at all
    earlier: list[Ints] = [np.zeros(len(clients), np.int32) for _ in shown]
    for member, of_tested in zip(earlier, shown.values(), strict=True):
        member[tested] = of_tested + 1
    found = {}
    for grouping, groups in groupings.items():
        hosts = hosts_of(groups, earlier, ordered=grouping in ORDERED)
        found[grouping] = Intake(tuple(map(mix, groups.labels, groups.rows)), tuple(hosts.tolist()))
        earlier.append(hosts[groups.member])
    return found


def hosts_of(groups: Groups, earlier: Sequence[Ints], *, ordered: bool, outcome: Bools | None = None) -> Ints:
    """How to fold groups, none of them empty, beside each client's place in the `earlier` groupings."""
    count = len(groups.labels)
    crossings = [
        np.bincount(other * count + groups.member, minlength=(other.max() + 1) * count).reshape(-1, count).T
        for other in earlier
    ]
    positives = None if outcome is None else np.bincount(groups.member[outcome], minlength=count)
    return fold_groups(np.bincount(groups.member), crossings, ordered=ordered, positives=positives)
