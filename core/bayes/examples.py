"""Worked examples, by group and name. Most are from Vrieze, "Base Rates and Bayes' Theorem" (2016)."""

from core.bayes.entries import YES, Entries
from core.bayes.scenario import Scenario, Topic, of_matrix, of_test, starting

_X = {"sensitivity": "87.5", "specificity": "90"}
_X_AND_Z = {"base_rate": "25", **of_test(0, "Test X", "87.5", "90"), **of_test(1, "Test Z", "70", "95")}
_UMBRELLA = {"probability.0": "30"} | of_matrix(
    ("Rain", "Dry"), "Leave it", "Carry it", Walker=[("50", "5"), ("3", "20")]
)
_FORECAST = {"testing": YES, "sensitivity": "80", "specificity": "85", "test_cost": "2"}
_THERAPY = {"probability.0": "30"} | of_matrix(
    ("Would gain", "Would not"),
    "Offer",
    "Wait",
    Client=[("0", "10"), ("90", "0")],
    Therapist=[("0", "25"), ("75", "0")],
    Funder=[("0", "45"), ("55", "0")],
)


def _mmpi(cut: str, base_rate: str, sensitivity: str, specificity: str) -> tuple[str, Topic, Entries]:
    entries = {"base_rate": base_rate, "sensitivity": sensitivity, "specificity": specificity}
    return f"MMPI F ≥ {cut}, base rate {base_rate}%", "betting", entries


def _admission(miss: str, needless: str) -> Entries:
    view = [(miss, "0"), ("0", needless)]
    return {"probability.0": "1"} | of_matrix(("Suicide", "No suicide"), "Do not admit", "Admit", Clinic=view)


_FROM_SLIDES: list[tuple[str, Topic, Entries]] = [
    ("Clinic A", "single", {"base_rate": "1", **_X}),
    ("Clinic B", "single", {"base_rate": "25", **_X}),
    ("Two tests in Clinic B", "series", {"tests": "0 1", **_X_AND_Z}),
    _mmpi("90", "45", "100", "68"),
    _mmpi("100", "45", "97", "80"),
    _mmpi("90", "16", "100", "68"),
    _mmpi("100", "16", "100", "81"),
    ("Umbrella", "decision", _UMBRELLA),
    ("Admission, a miss costs 225", "decision", _admission("225", "100")),
    ("Admission, a miss costs 1,000", "decision", _admission("1000", "1")),
]
_MADE_UP: list[tuple[str, Topic, Entries]] = [
    ("A study's 2×2 counts", "single", {"from": "counts", "tp": "670", "fp": "202", "fn": "74", "tn": "640"}),
    (
        "Two correlated tests",
        "pair",
        {**_X_AND_Z, "correlation.cases": "0.5", "correlation.non_cases": "0.5"},
    ),
    ("Scores with unequal spreads", "cutting", {"mean.cases": "68", "sd.cases": "16", "sd.non_cases": "8"}),
    ("A checklist of 20 items", "cutting", {"kind": "binomial"}),
    ("Umbrella, with a forecast", "decision", _UMBRELLA | _FORECAST),
    ("Therapy, with three stakeholders", "decision", _THERAPY),
]

EXAMPLES: dict[str, dict[str, Scenario]] = {
    group: {
        name: starting(topic, entries, f"the example “{name}” ({credit})")
        for name, topic, entries in examples
    }
    for group, credit, examples in (
        ("Vrieze's slides", "Vrieze 2016", _FROM_SLIDES),
        ("More examples", "made-up figures", _MADE_UP),
    )
}
