"""What sets each typical profile apart from the usual client."""

import numpy as np

from core.columns import Ints
from core.prediction.methods.learned import Gallery, Profile, Trait
from core.prediction.points.variables import Variable

_MOST_TRAITS = 6


def usual(gallery: Gallery) -> tuple[Trait, ...]:
    """The commonest code, or a number's middle half, of each term that has points; heaviest first."""
    terms, everyone = gallery.nearness.points.terms, _everyone(gallery)
    weighty = sorted((n for n, t in enumerate(terms) if any(t.points)), key=lambda n: -terms[n].weight)
    return tuple(
        _trait(terms[n].variable, everyone[n], _typical(terms[n].variable, everyone[n])) for n in weighty
    )


def traits(gallery: Gallery, profile: Profile) -> tuple[Trait, ...]:
    """Where at least half of the members depart from the usual, by how many points that makes."""
    found = []
    for term, members, everyone in zip(
        gallery.nearness.points.terms, map(np.array, profile.members), _everyone(gallery), strict=True
    ):
        variable, others = term.variable, members.copy()
        others[_typical(variable, everyone)] = 0
        if not any(term.points) or 2 * others.sum() < profile.size:
            continue
        levels = _typical(variable, members)
        if not variable.starts:
            commonest = np.argsort(-others, kind="stable")
            levels = sorted(
                commonest[: np.searchsorted(2 * others[commonest].cumsum(), profile.size) + 1].tolist()
            )
        departure = np.average(term.points, weights=members) - np.average(term.points, weights=everyone)
        found.append((-abs(departure), _trait(variable, members, levels)))
    return tuple(trait for _, trait in sorted(found, key=lambda each: each[0])[:_MOST_TRAITS])


def _everyone(gallery: Gallery) -> list[Ints]:
    return [np.sum(counts, axis=0) for counts in zip(*(p.members for p in gallery.profiles), strict=True)]


def _typical(variable: Variable, counts: Ints) -> list[int]:
    if not variable.starts or 2 * counts[-1] > counts.sum():
        return [int(counts.argmax())]
    low, high = np.searchsorted(counts[:-1].cumsum(), counts[:-1].sum() * np.array([0.25, 0.75]))
    return list(range(low, high + 1))


def _trait(variable: Variable, counts: Ints, levels: list[int]) -> Trait:
    return Trait(variable, tuple(levels), float(counts[levels].sum() / counts.sum()))
