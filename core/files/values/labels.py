"""The labels that a statistics package or a FHIR response gives to its codes."""

import re
from collections.abc import Mapping, Sequence

from core.errors import UserError
from core.files.values.code_parsing import MISSING, Vocabulary, value_key
from core.records.matching.identity import fold

_NO_ANSWER = re.compile(
    r"unknown|missing|refused|don't know|not (known|asked|assessed|recorded|stated|answered)"
)
_DENIAL = re.compile(r"\b(no[nt]?|pas|sans|nicht|kein\w*|absen\w+|neg\w*|un\w+|without)\b|n't")


def as_labelled(
    values: Sequence[str], labels: Mapping[str, str], scores: Mapping[str, str], vocabulary: Vocabulary | None
) -> list[str]:
    """Labels in place of the file's codes, unless these are our own as far as the labels tell."""
    if vocabulary is None:
        return [labels.get(value, value) for value in values]

    def read(text: str) -> str | None:
        try:
            return vocabulary.read(text)
        except UserError:
            return None

    # A code that means nothing to us, such as LOINC's, goes by its score.
    scored = {code: score for code, score in scores.items() if read(code) is None}
    labels = {scored.get(code, code): label for code, label in labels.items()}
    known = any(map(read, labels.values()))
    theirs = (not known and _numbered_their_way(labels, vocabulary)) or any(
        read(label) not in (None, "", read(code))
        for code, label in labels.items()
        if vocabulary.options.get(code) != label
    )

    def text(value: str) -> str:
        label = labels.get(value)
        if label is None:
            return f"{value} (no label)" if theirs and read(value) else value
        if _NO_ANSWER.fullmatch(fold(label)) and value_key(label) not in vocabulary.spellings:
            # What looks like one of our codes is asked about.
            return label if read(value) and not theirs else ""
        return label if theirs or fold(label) in MISSING else value

    return [text(scored.get(value, value)) for value in values]


def _numbered_their_way(labels: Mapping[str, str], vocabulary: Vocabulary) -> bool:
    """Whether labels that we do not understand still speak against taking their codes for ours.

    Packages number a column's words by the alphabet, which makes Improved 0 and Not improved 1.
    """
    words = [fold(labels[code]) for code in sorted(labels, key=lambda code: (len(code), code))]
    if len(words) < max(2, len(vocabulary.options)) or not all(map(str.isdigit, labels)):
        return False
    if labels.keys() == {"0", "1"} and len(denied := {bool(_DENIAL.search(w)): w for w in words}) == 2:
        return denied[True] == words[1]
    return words == sorted(words) and all(word[:1].isalpha() for word in words)
