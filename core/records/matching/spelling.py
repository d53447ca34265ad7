"""One spelling for each region and each sex, or an evaluation would split a group in two."""

from collections.abc import Iterable, Mapping

import numpy as np

from core.columns import Texts, numbered
from core.records.matching.identity import plain_words

_SEXES = {
    "F": "f, female, woman, w, femme, feminin, femelle, weiblich",
    "M": "m, male, man, h, homme, masculin, mannlich",
    "X": "x, other, non-binary, nonbinary, autre, non binaire",
    "": "u, un, unk, unknown, not recorded, inconnu",
}
_SEX_OF = {word: sex for sex, words in _SEXES.items() for word in words.split(", ")}


def as_sex(text: str) -> str:
    """F, M, X or empty. A clinic's own code, such as 1 or 2, is kept as it is."""
    return _SEX_OF.get(plain_words(text), text)


def region_spellings(counts: Mapping[str, int], known: Iterable[str] = ()) -> dict[str, str]:
    """Names that differ only in case, accents or spacing are one region.

    Each name maps to that region's `known` spelling or, failing one, its commonest.
    """
    ranked = [*sorted(known), *sorted(counts, key=lambda name: (-counts[name], name.isupper(), name))]
    chosen = {plain_words(name): name for name in reversed(ranked)}
    return {name: chosen[plain_words(name)] for name in counts}


def as_region(name: str, known: Iterable[str]) -> str:
    return region_spellings({name: 1}, known)[name]


def as_regions(names: Texts, known: Iterable[str] = ()) -> Texts:
    distinct, rows = numbered(names)
    counts = dict(zip(distinct, np.bincount(rows).tolist(), strict=True))
    return _replaced(names, region_spellings(counts, known))


def as_sexes(texts: Texts) -> Texts:
    return _replaced(texts, {text: as_sex(text) for text in set(texts.tolist())})


def _replaced(texts: Texts, spelling: Mapping[str, str]) -> Texts:
    if all(text == new for text, new in spelling.items()):
        return texts
    return np.array([spelling[text] for text in texts.tolist()], object)
