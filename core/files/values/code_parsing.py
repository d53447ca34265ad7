"""What the text in a cell stands for."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from string import ascii_lowercase

from core.errors import UserError
from core.instruments.instrument import DISPOSITIONS, Disposition, Item, OutcomeDefinition
from core.records.matching.identity import fold, plain_words
from core.records.matching.spelling import as_sex

# How spreadsheets, R, SAS, SPSS and databases write that a value is missing.
MISSING = frozenset(
    {"", ".", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "#null!", "(null)", "<null>", "[null]"}
    | {"\\n", "(blank)", "undefined"}
    | {f".{letter}" for letter in f"{ascii_lowercase}_"}  # Stata's and SAS's reasons for it
)
# Those that cannot be someone's id or the name of a region.
MISSING_TEXT = MISSING - {"na", "nan", "nat"}
# Those that are no name or note. Na, Nan and Nat are names.
_NO_TEXT = {case(word) for word in MISSING_TEXT for case in (str.lower, str.upper, str.title)}
NO_TEXT = frozenset(_NO_TEXT | {"NA", "nan", "NaN", "NaT", "None", "-", "?"})
_YES = ("yes", "y", "true", "t", "oui", "vrai", "ja", "wahr", "si", "checked")
_NO = ("no", "n", "false", "f", "non", "faux", "nein", "falsch", "unchecked")
# Not 1,000, which may be a thousand.
_NUMBER = re.compile(r"[+-]?[0-9]{1,15}(\.[0-9]*|,[0-9]{1,2})?([eE][+-]?[0-9]{1,2})?")
# What a file may call one, besides its code.
_DISPOSITIONS: dict[str, Disposition] = {
    "discharged home": "home",
    "went to hospital": "hospital",
    "other discharge": "other",
}


def value_key(text: str) -> str:
    """The same for all spellings of one code: `1`, `01` and `1.0`; `Long-term care` and `long_term_care`."""
    if _NUMBER.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    return re.sub(r"(?<=[^\W\d])[-_](?=[^\W\d])", " ", plain_words(text))


@dataclass(frozen=True)
class Vocabulary:
    """How the values of one column are read. The code "" is unanswered or unknown."""

    options: Mapping[str, str]  # each code, with its label if the instrument gives one; empty for a number
    spellings: Mapping[str, str]  # `value_key` to code
    otherwise: Callable[[str], str | None]  # reads any other text, or raises UserError

    def read(self, text: str) -> str:
        for key in (text, value_key(text)):
            if key in self.spellings:
                return self.spellings[key]
        return "" if fold(text) in MISSING else self.otherwise(text) or ""


def item_vocabulary(item: Item) -> Vocabulary:
    labels = [value_key(label) for label in item.codes.values()]
    words = {word: code for word, code in zip(labels, item.codes, strict=True) if labels.count(word) == 1}
    both = {value_key(f"{c}{gap}{label}"): c for c, label in item.codes.items() for gap in (" ", " - ", ". ")}
    spellings = _yes_and_no(words) | words | both | _spellings({c: c for c in item.codes}, item.missing)
    return Vocabulary(item.codes, spellings, item.read)


def outcome_vocabulary(outcome: OutcomeDefinition) -> Vocabulary:
    codes = dict.fromkeys(outcome.positive, "1") | dict.fromkeys(outcome.negative, "0")
    spellings = _spellings(codes, outcome.unknown)
    if spellings.keys() >= {"0", "1"} and len(codes) == 2:
        spellings = {"yes": spellings["1"], "no": spellings["0"]} | spellings
    positive, negative = (" or ".join(side) for side in (outcome.positive, outcome.negative))
    return Vocabulary(
        {"1": "", "0": ""},
        {"unknown": ""} | _yes_and_no(spellings) | spellings,
        _refusal(f"an outcome. Use {positive} for positive, {negative} for negative, or leave it empty"),
    )


def disposition_vocabulary() -> Vocabulary:
    words = {value_key(code): code for code in DISPOSITIONS} | _DISPOSITIONS | {"None": ""}
    return Vocabulary(dict.fromkeys(DISPOSITIONS, ""), words, _refusal(f"one of {', '.join(DISPOSITIONS)}"))


def read_sex(text: str) -> str:
    return "" if fold(text) in MISSING or text in NO_TEXT else as_sex(text)


def says_no(text: str) -> bool:
    return value_key(text) in {"0", *_NO, *MISSING}


def _spellings(codes: Mapping[str, str], missing: tuple[str, ...]) -> dict[str, str]:
    exact = {**dict.fromkeys(missing, ""), **codes}
    return {value_key(text): code for text, code in exact.items()} | exact


def _yes_and_no(words: Mapping[str, str]) -> dict[str, str]:
    """Every way to say yes and no, where `words` has one way to say each."""
    yes, no = (next((words[word] for word in side if word in words), None) for side in (_YES, _NO))
    return {} if yes is None or no is None else dict.fromkeys(_YES, yes) | dict.fromkeys(_NO, no)


def _refusal(expected: str) -> Callable[[str], str]:
    def refuse(text: str) -> str:
        raise UserError(f"“{text}” is not {expected}.")

    return refuse
