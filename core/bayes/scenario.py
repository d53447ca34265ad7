"""A scenario: all that was typed for one topic, and where it came from."""

from dataclasses import dataclass, field
from typing import Literal

from core.bayes.entries import YES, Entries
from core.bayes.findings import Findings
from core.sheets import as_csv, guard
from core.stats.measured import MeasuredScores

Topic = Literal["single", "betting", "series", "pair", "cutting", "decision"]
TOPICS: dict[Topic, str] = {
    "single": "One test",
    "series": "Several tests",
    "pair": "Two related tests",
    "cutting": "Cutting scores",
    "betting": "Betting the base rate",
    "decision": "Decision",
}
SYNTHETIC = "Synthetic data: these figures say nothing about real care."


@dataclass(frozen=True)
class Origin:
    text: str = ""  # follows "From", such as "KNN in North"
    entries: dict[str, str] = field(default_factory=dict)  # those that came from there
    synthetic: bool = False
    # A matrix that nobody chose, since it only restates the assessment form's threshold.
    implied: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Scenario:
    topic: Topic
    entries: dict[str, str]
    origin: Origin = Origin()
    scores: MeasuredScores | None = None  # kept, so that a saved scenario outlives its reference

    @property
    def measured(self) -> MeasuredScores | None:
        """The clinic's estimates, if they are what is being cut."""
        return self.scores if self.entries.get("kind") == "clinic" else None

    @property
    def synthetic(self) -> bool:
        return self.measured.synthetic if self.measured else self.origin.synthetic

    @property
    def provenance(self) -> str:
        """It never claims figures that the user has since changed."""
        if self.measured:
            return f"From {self.measured.source}"
        if not self.origin.text:
            return ""
        source = f"{'From' if self._still_has(self.origin.entries) else 'Changed from'} {self.origin.text}"
        return source + ". These disutilities only restate the form's threshold: type your own" * self.implied

    @property
    def implied(self) -> bool:
        return bool(self.origin.implied) and self._still_has(self.origin.implied)

    def _still_has(self, entries: Entries) -> bool:
        return all(self.entries.get(key) == text for key, text in entries.items())


def as_plain_text(scenario: Scenario, findings: Findings) -> str:
    """For the clipboard. Its tables paste into a spreadsheet, where a line of the user's text stays text."""
    head = [f"RehabLens calculator: {TOPICS[scenario.topic]}", scenario.provenance]
    head.append(SYNTHETIC * scenario.synthetic)
    figures = [
        f"{each.label}: {each.text}" + f" ({each.detail})" * bool(each.detail) for each in findings.figures
    ]
    blocks = [
        "".join(f"{guard(line)}\n" for line in lines if line)
        for lines in (head, findings.given, figures, findings.sentences)
    ]
    blocks += [f"{table.title}\n" + as_csv(table, "\t") for table in findings.tables]
    return "\n".join(blocks)


def of_test(row: int, name: str, sensitivity: str, specificity: str, result: str = "positive") -> Entries:
    values = {"name": name, "sensitivity": sensitivity, "specificity": specificity, "result": result}
    return {f"{key}.{row}": text for key, text in values.items()}


def of_matrix(states: tuple[str, str], *actions: str, **views: list[tuple[str, str]]) -> dict[str, str]:
    """`views` gives each stakeholder's disutilities, a pair for each action."""
    entries = {}
    for kind, names in (("state", states), ("action", actions), ("stakeholder", tuple(views))):
        entries[f"{kind}s"] = " ".join(map(str, range(len(names))))
        entries |= {f"{kind}.{row}": name for row, name in enumerate(names)}
    for who, matrix in enumerate(views.values()):
        entries[f"weight.{who}"] = "1"
        entries |= {f"loss.{who}.{a}.{s}": cell for a, row in enumerate(matrix) for s, cell in enumerate(row)}
    return entries


# The slides' Clinic B, with its two tests.
_SINGLE = {"from": "rates", "base_rate": "25", "sensitivity": "87.5", "specificity": "90"}
_TWO = {"base_rate": "25", **of_test(0, "Test X", "87.5", "90"), **of_test(1, "Test Z", "70", "95")}
_DEFAULTS: dict[Topic, Entries] = {
    "single": _SINGLE,
    "betting": _SINGLE,
    "series": _TWO | {"tests": "0 1"},
    "pair": _TWO | {"from": "rates", "correlation.cases": "0.3", "correlation.non_cases": "0.3"},
    "cutting": {"kind": "normal", "base_rate": "25", "positive": "above", "scaled": YES}
    | {"mean.cases": "70", "sd.cases": "10", "mean.non_cases": "50", "sd.non_cases": "10", "normal.cut": "60"}
    | {"items": "20", "chance.cases": "60", "chance.non_cases": "35", "binomial.cut": "10"}
    | {"clinic.cut": "25", "false_positive": "1", "false_negative": "5"},
    "decision": of_matrix(("Case", "Non-case"), "Act", "Do not act", Clinic=[("0", "1"), ("5", "0")])
    | {"probability.0": "25", "sensitivity": "87.5", "specificity": "90", "test_cost": "0.1"},
}


def starting(
    topic: Topic, entries: Entries | None = None, source: str = "", synthetic: bool = False
) -> Scenario:
    """The topic's first figures, with `entries` from `source` in their place."""
    given = {"other_base_rate": "", **_DEFAULTS[topic], **(entries or {})}
    return Scenario(topic, given, Origin(source, given if source else {}, synthetic))
