"""The labels that a statistics package or a FHIR response gives to its codes."""

import re
from collections.abc import Mapping, Sequence

from core.errors import UserError
from core.files.values.code_parsing import MISSING, Vocabulary, value_key
from core.records.identity import fold

_NO_ANSWER = re.compile(
    r"unknown|missing|refused|don't know|not (known|asked|assessed|recorded|stated|answered)"
)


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
    theirs = any(
        read(label) not in (None, "", read(code))
        for code, label in labels.items()
        if vocabulary.options.get(code) != f"{code} {label}"
    )

    def text(value: str) -> str:
        label = labels.get(value)
        if label is None:
            return f"{value} (no label)" if theirs and read(value) else value
        if _NO_ANSWER.fullmatch(fold(label)) and value_key(label) not in vocabulary.spellings:
            return (
                label if read(value) and not theirs else ""
            )  # what looks like one of our codes is asked about
        return label if theirs or fold(label) in MISSING else value

    return [text(scored.get(value, value)) for value in values]
