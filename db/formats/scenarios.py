"""A saved calculation: `scenarios.body`, in JSON.

Its inputs are text by key. A list of rows is an entry too, such as "tests": "0 1 3", and the keys of a row
end in its number, as "sensitivity.3".
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from core.bayes import scenario as live
from core.bayes.entries import Entry
from core.bayes.inputs import (
    CuttingInputs,
    DecisionInputs,
    Inputs,
    NamedTest,
    PairInputs,
    Rates,
    SeriesInputs,
    SingleInputs,
    State,
    View,
    texts,
)
from core.stats import measured
from db.formats.statistics import MeasuredScores
from db.formats.stored import Format, Stored

_GROUPS = "cases", "non_cases"
_Rows = Mapping[str, Sequence[object]]  # the numbers in each list of rows


class Origin(Stored):
    text: str
    entries: dict[str, str]  # those that came from there
    synthetic: bool
    implied: dict[str, str]  # those that only restate the assessment form's threshold


class Scenario(Stored):
    topic: str
    entries: dict[str, str]
    origin: Origin
    scores: MeasuredScores | None


@dataclass
class _Flat:
    topic: live.Topic
    entries: dict[str, str]
    origin: Origin
    scores: measured.MeasuredScores | None


_FORMAT = Format(Scenario)


def scenario_to_json(scenario: live.Scenario[Inputs]) -> str:
    origin = Origin("", {}, False, {})
    if source := scenario.origin:
        given = _flat(source.given)
        came = {"probability.0": given["probability.0"]} if source.only_probability else given
        origin = Origin(source.source, came, source.synthetic, given if source.from_form else {})
    return _FORMAT.to_json(_Flat(scenario.topic, _flat(scenario.inputs), origin, scenario.scores))


def scenario_from_json(text: str) -> live.Scenario[Inputs]:
    flat, origin = _FORMAT.from_json(text, _Flat), None
    if (source := flat.origin).text:
        given = _typed(flat.topic, flat.entries | source.implied | source.entries)
        only_probability = list(source.entries) == ["probability.0"]
        origin = live.Origin(source.text, given, source.synthetic, only_probability, bool(source.implied))
    return live.Scenario(flat.topic, _typed(flat.topic, flat.entries), origin, flat.scores)


def _flat(inputs: Inputs) -> dict[str, str]:
    sizes: dict[str, Sequence[object]] = {}
    if isinstance(inputs, SeriesInputs):
        sizes = {"tests": inputs.tests}
    elif isinstance(inputs, DecisionInputs):
        sizes = {"states": inputs.states, "actions": inputs.actions, "stakeholders": inputs.views}
    rows = {name: range(len(each)) for name, each in sizes.items()}
    values = {key: entry.value for key, entry in _keys(inputs, rows).items()}
    flat = {key: {True: "yes", False: ""}.get(value, value) for key, value in values.items()}
    return flat | {name: " ".join(map(str, numbers)) for name, numbers in rows.items()}


def _typed(topic: live.Topic, flat: Mapping[str, str]) -> Inputs:
    rows = {name: flat.get(name, "").split() for name in ("tests", "states", "actions", "stakeholders")}
    states, actions = rows["states"], rows["actions"]
    views = [View(Entry(""), [texts("" for _ in states) for _ in actions]) for _ in rows["stakeholders"]]
    blank: dict[live.Topic, Inputs] = {
        "series": SeriesInputs(tests=[NamedTest() for _ in rows["tests"]]),
        "pair": PairInputs(),
        "cutting": CuttingInputs(),
        "decision": DecisionInputs([State() for _ in states], texts("" for _ in actions), views),
    }
    inputs = blank.get(topic, SingleInputs())
    for key, entry in _keys(inputs, rows).items():
        if key in flat:
            entry.value = bool(flat[key]) if isinstance(entry.value, bool) else flat[key]
    return inputs


def _keys(inputs: Inputs, rows: _Rows) -> dict[str, Entry[Any]]:
    """Each entry, under its stored key."""
    keys: dict[str, Entry[Any]] = {}
    if isinstance(inputs, DecisionInputs):
        keys |= _rates(inputs.rates) | {"testing": inputs.testing, "test_cost": inputs.test_cost}
        keys |= {f"action.{a}": action for a, action in zip(rows["actions"], inputs.actions, strict=True)}
        for s, state in zip(rows["states"], inputs.states, strict=True):
            keys |= {f"state.{s}": state.name, f"probability.{s}": state.probability}
        for who, view in zip(rows["stakeholders"], inputs.views, strict=True):
            keys |= {f"stakeholder.{who}": view.name, f"weight.{who}": view.weight}
            for a, losses in zip(rows["actions"], view.losses, strict=True):
                keys |= {f"loss.{who}.{a}.{s}": loss for s, loss in zip(rows["states"], losses, strict=True)}
        return keys
    keys["base_rate"] = inputs.base_rate
    if isinstance(inputs, SeriesInputs):
        return keys | _tests(rows["tests"], inputs.tests)
    keys["other_base_rate"] = inputs.other_base_rate
    if isinstance(inputs, SingleInputs):
        keys |= zip(("tp", "fp", "fn", "tn"), inputs.counts, strict=True)
        return keys | _rates(inputs.rates) | {"from": inputs.start}
    if isinstance(inputs, PairInputs):
        for group, joint in zip(_GROUPS, inputs.groups, strict=True):
            cells = (f"{cell}.{group}" for cell in ("both", "first_only", "second_only", "neither"))
            keys |= dict(zip(cells, joint.counts, strict=True)) | {f"correlation.{group}": joint.correlation}
        return keys | _tests(range(2), inputs.tests) | {"from": inputs.start}
    for group, scores in zip(_GROUPS, inputs.groups, strict=True):
        keys |= {f"mean.{group}": scores.mean, f"sd.{group}": scores.sd, f"chance.{group}": scores.chance}
    for kind, cut in inputs.cuts.items():
        keys |= {f"{kind}.cut": cut.cut, f"{kind}.score": cut.score}
    keys |= {"kind": inputs.kind, "positive": inputs.positive, "scaled": inputs.scaled, "items": inputs.items}
    return keys | {"false_positive": inputs.false_positive, "false_negative": inputs.false_negative}


def _tests(numbers: Sequence[object], tests: Sequence[NamedTest]) -> dict[str, Entry[Any]]:
    keys: dict[str, Entry[Any]] = {}
    for number, test in zip(numbers, tests, strict=True):
        keys |= _rates(test.rates, f".{number}") | {
            f"name.{number}": test.name,
            f"result.{number}": test.result,
        }
    return keys


def _rates(rates: Rates, row: str = "") -> dict[str, Entry[Any]]:
    return {f"sensitivity{row}": rates.sensitivity, f"specificity{row}": rates.specificity}
