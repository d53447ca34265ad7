"""A scenario: all that was typed for one topic, and where it came from."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from core.bayes.inputs import CuttingInputs, DecisionInputs, Inputs
from core.stats.measured import MeasuredScores

Topic = Literal["single", "betting", "series", "pair", "cutting", "decision"]
I_co = TypeVar("I_co", bound=Inputs, covariant=True)


@dataclass(frozen=True)
class Origin:
    source: str  # such as a method in a region
    given: Inputs  # as they arrived
    synthetic: bool = False
    only_probability: bool = False  # of a decision: the rest did not come from the source
    from_form: bool = False  # a client's estimate, with a matrix that only restates the form's threshold


@dataclass(frozen=True)
class Scenario(Generic[I_co]):
    topic: Topic
    inputs: I_co
    origin: Origin | None = None
    scores: MeasuredScores | None = None  # kept, so that a saved scenario outlives its reference

    def copy(self) -> "Scenario[I_co]":
        """One whose inputs can be typed in without changing this one's."""
        return Scenario(self.topic, deepcopy(self.inputs), self.origin, self.scores)

    @property
    def measured(self) -> MeasuredScores | None:
        """The clinic's estimates, if they are what is being cut."""
        cutting_them = isinstance(self.inputs, CuttingInputs) and self.inputs.kind.value == "clinic"
        return self.scores if cutting_them else None

    @property
    def synthetic(self) -> bool:
        return bool((source := self.measured or self.origin) and source.synthetic)

    @property
    def changed(self) -> bool:
        """Whether the user has changed a figure that came from the origin."""
        match self.inputs, self.origin:
            case DecisionInputs() as now, Origin(given=DecisionInputs() as given, only_probability=True):
                return now.states[0].probability != given.states[0].probability
        return self.origin is not None and self.inputs != self.origin.given

    @property
    def implied(self) -> bool:
        """Whether its matrix is still the one that nobody chose."""
        match self.inputs, self.origin:
            case DecisionInputs() as now, Origin(given=DecisionInputs() as given, from_form=True):
                return now.matrix == given.matrix
        return False
