"""What each method learned, as plain values that a stored run or a published reference can keep."""

from msgspec import Struct

from core.instruments.instrument import Rule
from core.prediction.points.model import Points
from core.prediction.points.search import Nearness
from core.prediction.points.variables import Variable
from core.stats.confusion import Confusion
from core.stats.intervals import Estimate, proportion


class Profile(Struct, frozen=True):
    centre: tuple[int, ...]  # a level for each term
    size: int
    positive: int
    members: tuple[tuple[int, ...], ...]  # for each term, how many are at each level

    @property
    def rate(self) -> Estimate:
        return proportion(self.positive, self.size)


class Trait(Struct, frozen=True):
    """Something that most of a profile's members have."""

    variable: Variable
    levels: tuple[int, ...]
    share: float


class Resemblance(Struct, frozen=True):
    number: int
    profiles: int
    traits: tuple[Trait, ...]


class Gallery(Struct, frozen=True, tag_field="kind", tag="gallery"):
    nearness: Nearness
    profiles: tuple[Profile, ...]  # best outcome rate first, and numbered from 1 in that order


class FoundRule(Struct, frozen=True, tag_field="kind", tag="rule"):
    rule: Rule  # the instrument's own, if the search found none better
    found: Confusion
    current: Confusion
    held_out: bool  # whether those two are of cases that the search did not see


class Regression(Struct, frozen=True, tag_field="kind", tag="regression"):
    points: Points
    intercept: float  # in log odds


Learned = Nearness | Gallery | FoundRule | Regression
