"""Where each topic starts, and examples, most from Vrieze, "Base Rates and Bayes' Theorem" (2016)."""

from collections.abc import Sequence
from dataclasses import replace

from core.bayes.entries import Entry
from core.bayes.inputs import (
    CuttingInputs,
    DecisionInputs,
    Distribution,
    Inputs,
    JointInputs,
    NamedTest,
    PairInputs,
    Rates,
    SeriesInputs,
    SingleInputs,
    State,
    View,
    texts,
)
from core.bayes.scenario import Origin, Scenario, Topic


def matrix(
    chance: object, states: tuple[str, str], *actions: str, **views: Sequence[tuple[object, object]]
) -> DecisionInputs:
    """`chance` is the first state's. `views` has each stakeholder's disutilities, two for each action."""
    return DecisionInputs(
        [State(*texts((states[0], chance))), State(Entry(states[1]))],
        texts(actions),
        [View(Entry(name), list(map(texts, losses))) for name, losses in views.items()],
    )


def _one(base_rate: float, sensitivity: float, specificity: float) -> SingleInputs:
    return SingleInputs(Entry(str(base_rate)), Rates(*texts((sensitivity, specificity))))


def _pair(correlation: str) -> PairInputs:
    return PairInputs(
        Entry("25"), (_X, _Z), (JointInputs(Entry(correlation)), JointInputs(Entry(correlation)))
    )


def _admission(miss: int, needless: int) -> DecisionInputs:
    return matrix(1, ("Suicide", "No suicide"), "Do not admit", "Admit", Clinic=[(miss, 0), (0, needless)])


_CLINIC_B = _one(25, 87.5, 90)
_X = NamedTest(Entry("Test X"), _CLINIC_B.rates, Entry("positive"))
_Z = NamedTest(Entry("Test Z"), Rates(*texts((70, 95))), Entry("positive"))
_ACTING = matrix(25, ("Case", "Non-case"), "Act", "Do not act", Clinic=[(0, 1), (5, 0)])
_FIRST: dict[Topic, Inputs] = {
    "single": _CLINIC_B,
    "betting": _CLINIC_B,
    "series": SeriesInputs(Entry("25"), [_X, _Z]),
    "pair": _pair("0.3"),
    "cutting": CuttingInputs(),
    "decision": replace(_ACTING, rates=_CLINIC_B.rates, test_cost=Entry("0.1")),
}
_UMBRELLA = matrix(30, ("Rain", "Dry"), "Leave it", "Carry it", Walker=[(50, 5), (3, 20)])
_FORECAST = replace(_UMBRELLA, testing=Entry(True), rates=Rates(*texts((80, 85))), test_cost=Entry("2"))
_THERAPY = matrix(
    30,
    ("Would gain", "Would not"),
    "Offer",
    "Wait",
    Client=[(0, 10), (90, 0)],
    Therapist=[(0, 25), (75, 0)],
    Funder=[(0, 45), (55, 0)],
)
_STUDY = replace(_CLINIC_B, start=Entry("counts"), counts=texts((670, 202, 74, 640)))
_UNEQUAL = CuttingInputs((Distribution(*texts((68, 16, 60))), Distribution(*texts((50, 8, 35)))))

_FROM_SLIDES: list[tuple[str, Topic, Inputs]] = [
    ("Clinic A", "single", _one(1, 87.5, 90)),
    ("Clinic B", "single", _CLINIC_B),
    ("Two tests in Clinic B", "series", _FIRST["series"]),
    ("MMPI F ≥ 90, base rate 45%", "betting", _one(45, 100, 68)),
    ("MMPI F ≥ 100, base rate 45%", "betting", _one(45, 97, 80)),
    ("MMPI F ≥ 90, base rate 16%", "betting", _one(16, 100, 68)),
    ("MMPI F ≥ 100, base rate 16%", "betting", _one(16, 100, 81)),
    ("Umbrella", "decision", _UMBRELLA),
    ("Admission, a miss costs 225", "decision", _admission(225, 100)),
    ("Admission, a miss costs 1,000", "decision", _admission(1000, 1)),
]
_MADE_UP: list[tuple[str, Topic, Inputs]] = [
    ("A study's 2×2 counts", "single", _STUDY),
    ("Two correlated tests", "pair", _pair("0.5")),
    ("Scores with unequal spreads", "cutting", _UNEQUAL),
    ("A checklist of 20 items", "cutting", CuttingInputs(kind=Entry("binomial"))),
    ("Umbrella, with a forecast", "decision", _FORECAST),
    ("Therapy, with three stakeholders", "decision", _THERAPY),
]

EXAMPLES: dict[str, dict[str, Scenario[Inputs]]] = {
    group: {
        name: Scenario(topic, inputs, Origin(f"the example “{name}” ({credit})", inputs))
        for name, topic, inputs in examples
    }
    for group, credit, examples in (
        ("Vrieze's slides", "Vrieze 2016", _FROM_SLIDES),
        ("More examples", "made-up figures", _MADE_UP),
    )
}


def starting(topic: Topic) -> Scenario[Inputs]:
    return Scenario(topic, _FIRST[topic]).copy()


def acting(chance: str) -> DecisionInputs:
    """The plainest decision, at this probability."""
    return replace(_ACTING, states=[replace(_ACTING.states[0], probability=Entry(chance)), _ACTING.states[1]])
