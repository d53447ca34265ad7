"""What the methods are called."""

from core.instruments.instrument import Instrument

_WORDS = {
    "cap": ("Rule", "The instrument's own rule."),
    "knn": ("KNN", "The K most similar past clients vote, with all who tie."),
    "weighted": (
        "Weighted KNN",
        "KNN on the raw answers and the age, each weighed by what it says. Fewer vote at the extremes.",
    ),
    "prototypes": ("Prototypes", "The nearest of at most 40 typical profiles."),
    "rule": ("Found rule", "A short rule of counted answers, found by search."),
    "logistic": ("Logistic", "Logistic regression on the raw answers and the age, as a yardstick."),
}
_IN_FULL = {
    "CAP": "CAP: Clinical Assessment Protocol.",
    "KNN": "KNN: K nearest neighbours (similar clients).",
}


def method_label(method: str) -> str:
    """A method that has no words here goes by its name."""
    return _WORDS[method][0] if method in _WORDS else method.capitalize()


def method_summary(method: str) -> str:
    return _WORDS[method][1] if method in _WORDS else ""


def in_full(instrument: Instrument) -> str:
    """The abbreviations, spelt out. Every screen and page that uses them says this once."""
    return spelt_out(f"{instrument.protocol.name} KNN")


def spelt_out(text: str) -> str:
    """Those of the abbreviations that the text uses, and does not already spell out."""
    return " ".join(full for short, full in _IN_FULL.items() if short in text and full not in text)
