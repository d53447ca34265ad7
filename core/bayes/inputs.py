"""Each topic's inputs as they are typed, and what they come to. Blank names stay blank."""

# ruff: noqa: RUF009 - the helpers that stand as defaults each return a `field`

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import astuple, dataclass, field
from fractions import Fraction
from statistics import NormalDist
from typing import Literal, Self

from core.bayes.cutting import Cutting
from core.bayes.decision import Decision, DecisionProblem, Stakeholder
from core.bayes.entries import Entry, EntryReader, RefusedError, Text, share_entry
from core.bayes.pair import Joint, Pair
from core.bayes.scores import NormalScores, Scores, binomial, estimates
from core.bayes.series import Series, Taken
from core.bayes.single import Accuracy, OneTest, from_counts, from_rates
from core.errors import UserError
from core.stats.confusion import Confusion
from core.stats.costs import Costs
from core.stats.measured import JointCounts, MeasuredScores

Start = Literal["rates", "counts"]
TestResult = Literal["positive", "negative", "not done"]
ScoreKind = Literal["normal", "binomial", "clinic"]
Side = Literal["above", "below"]

MOST_ITEMS, MOST_ACTIONS, MOST_STATES, MOST_STAKEHOLDERS = 200, 6, 4, 6
_POSITIVE: dict[TestResult, bool] = {"positive": True, "negative": False}
_WIDEST, _NARROWEST = 10**6, Fraction(1, 10**4)


def texts(values: Iterable[object]) -> list[Text]:
    return [Entry(str(value)) for value in values]


def _text(value: str = "") -> Text:
    return field(default_factory=lambda: Entry(value))


def _four_blanks() -> list[Text]:
    return field(default_factory=lambda: texts([""] * 4))


@dataclass
class Rates:
    sensitivity: Text = _text()
    specificity: Text = _text()

    @classmethod
    def of(cls, accuracy: Accuracy) -> Self:
        return cls(*texts(map(share_entry, astuple(accuracy))))

    def read(self, reader: EntryReader) -> Accuracy:
        return Accuracy(reader.share(self.sensitivity), reader.share(self.specificity))


@dataclass
class NamedTest:
    name: Text = _text()
    rates: Rates = field(default_factory=Rates)
    result: Entry[TestResult] = field(default_factory=lambda: Entry("not done"))


@dataclass
class SingleInputs:
    base_rate: Text = _text()
    rates: Rates = field(default_factory=Rates)
    start: Entry[Start] = field(default_factory=lambda: Entry("rates"))
    counts: list[Text] = _four_blanks()  # in the order of Confusion
    other_base_rate: Text = _text()  # in place of the counts' own

    def read(self) -> OneTest:
        reader = EntryReader()
        if self.start.value == "rates":
            base_rate, accuracy = reader.share(self.base_rate), self.rates.read(reader)
            reader.check()
            return from_rates(base_rate, accuracy)
        counts = Confusion(*map(reader.count, self.counts))
        other = reader.optional_share(self.other_base_rate)
        reader.check()
        return from_counts(counts, other)


@dataclass
class SeriesInputs:
    base_rate: Text = _text()
    tests: list[NamedTest] = field(default_factory=list)

    def add_test(self) -> Text:
        self.tests.append(NamedTest())
        return self.tests[-1].rates.sensitivity

    def read(self) -> Series:
        reader = EntryReader()
        base_rate = reader.share(self.base_rate)
        tests = [
            Taken(test.name.value.strip(), test.rates.read(reader), _POSITIVE.get(test.result.value))
            for test in self.tests
        ]
        reader.check()
        return Series(base_rate, tests)


@dataclass
class JointInputs:
    """Two tests' results among cases, or among non-cases."""

    correlation: Text = _text()
    counts: list[Text] = _four_blanks()  # in the order of JointCounts


@dataclass
class PairInputs:
    base_rate: Text = _text()
    tests: tuple[NamedTest, NamedTest] = field(default_factory=lambda: (NamedTest(), NamedTest()))
    groups: tuple[JointInputs, JointInputs] = field(default_factory=lambda: (JointInputs(), JointInputs()))
    start: Entry[Start] = field(default_factory=lambda: Entry("rates"))
    other_base_rate: Text = _text()

    def read(self) -> Pair:
        first, second = (test.name.value.strip() for test in self.tests)
        read = self._from_rates if self.start.value == "rates" else self._from_counts
        return read(EntryReader(), (first, second))

    def _from_rates(self, reader: EntryReader, names: tuple[str, str]) -> Pair:
        base_rate = reader.share(self.base_rate)
        first, second = (test.rates.read(reader) for test in self.tests)
        correlations = [reader.number(group.correlation, -1, 1) for group in self.groups]
        reader.check()
        margins = (first.sensitivity, second.sensitivity), (1 - first.specificity, 1 - second.specificity)
        joints = []
        for group, (one, other), correlation in zip(self.groups, margins, correlations, strict=True):
            try:
                joints.append(Joint.correlated(one, other, correlation))
            except UserError as error:
                reader.refuse(group.correlation, str(error))
        reader.check()
        return Pair(base_rate, names, joints[0], joints[1])

    def _from_counts(self, reader: EntryReader, names: tuple[str, str]) -> Pair:
        cases, others = (JointCounts(*map(reader.count, group.counts)) for group in self.groups)
        base_rate = reader.optional_share(self.other_base_rate)
        reader.check()
        sizes = cases.total, others.total
        if not all(sizes):
            raise UserError("What the results say is not defined unless the counts hold cases and non-cases.")
        base_rate = Fraction(sizes[0], sum(sizes)) if base_rate is None else base_rate
        return Pair(base_rate, names, Joint.counted(cases), Joint.counted(others), (cases, others))


@dataclass
class Distribution:
    """Of the scores of cases, or of non-cases."""

    mean: Text
    sd: Text
    chance: Text  # that one item counts towards a binomial score


@dataclass
class Cut:
    cut: Text
    score: Text = _text()  # whose likelihood ratio is asked for, if not the cut's


@dataclass
class CuttingInputs:
    groups: tuple[Distribution, Distribution] = field(
        default_factory=lambda: (Distribution(*texts((70, 10, 60))), Distribution(*texts((50, 10, 35))))
    )
    cuts: dict[ScoreKind, Cut] = field(
        default_factory=lambda: {
            "normal": Cut(Entry("60")),
            "binomial": Cut(Entry("10")),
            "clinic": Cut(Entry("25")),
        }
    )
    kind: Entry[ScoreKind] = field(default_factory=lambda: Entry("normal"))
    positive: Entry[Side] = field(default_factory=lambda: Entry("above"))
    scaled: Entry[bool] = field(default_factory=lambda: Entry(True))
    base_rate: Text = _text("25")
    other_base_rate: Text = _text()
    items: Text = _text("20")
    false_positive: Text = _text("1")
    false_negative: Text = _text("5")

    @property
    def cut(self) -> Cut:
        return self.cuts[self.kind.value]

    def read(self, measured: MeasuredScores | None) -> Cutting:
        """`measured` are the clinic's estimates, if it has any."""
        reader, upward = EntryReader(), self.positive.value == "above"
        scores: Scores
        if self.kind.value == "clinic":
            if measured is None:
                raise UserError(
                    "This clinic has no measured estimates yet. They come with a published reference."
                )
            scores, other = estimates(measured), reader.optional_share(self.other_base_rate)
            base_rate, read_score = scores.base_rate if other is None else other, reader.share
        elif self.kind.value == "normal":
            base_rate, read_score = reader.share(self.base_rate), reader.number
            cases, others = (_normal(reader, group) for group in self.groups)
            scores = NormalScores(cases, others, upward)
        else:
            base_rate, items = reader.share(self.base_rate), reader.count(self.items, 1, MOST_ITEMS)
            in_case, in_non_case = (reader.share(group.chance) for group in self.groups)
            reader.check()  # the scores are judged against the number of items
            scores = binomial(items, in_case, in_non_case, upward)

            def read_score(entry: Text) -> Fraction:
                return Fraction(reader.count(entry, high=items))

        cut = read_score(self.cut.cut)
        score = read_score(self.cut.score) if self.cut.score.value.strip() else cut
        costs = Costs(reader.number(self.false_positive, low=0), reader.number(self.false_negative, low=0))
        reader.check()
        return Cutting(scores, base_rate, cut, score, costs, self.scaled.value)


def _normal(reader: EntryReader, group: Distribution) -> NormalDist:
    mean, sd = reader.number(group.mean, -_WIDEST, _WIDEST), reader.number(group.sd, _NARROWEST, _WIDEST)
    return NormalDist(float(mean), float(sd))


@dataclass
class State:
    name: Text = _text()
    probability: Text = _text()  # the last state's is what the others leave


@dataclass
class View:
    """One stakeholder's disutilities: a row for each action, a column for each state."""

    name: Text
    losses: list[list[Text]]
    weight: Text = _text("1")


@dataclass
class DecisionInputs:
    states: list[State]
    actions: list[Text]
    views: list[View]
    testing: Entry[bool] = field(default_factory=lambda: Entry(False))
    rates: Rates = field(default_factory=Rates)
    test_cost: Text = _text()

    @property
    def matrix(self) -> tuple[object, ...]:
        """All that says what is at stake, to tell whether any of it has been changed."""
        return [state.name for state in self.states], self.actions, self.views

    def add_state(self) -> Text:
        self.states.append(State())
        for row in (row for view in self.views for row in view.losses):
            row.append(Entry(""))
        return self.states[-1].name

    def remove_state(self, place: int) -> None:
        del self.states[place]
        for row in (row for view in self.views for row in view.losses):
            del row[place]

    def add_action(self) -> Text:
        self.actions.append(Entry(""))
        for view in self.views:
            view.losses.append(texts("" for _ in self.states))
        return self.actions[-1]

    def remove_action(self, place: int) -> None:
        del self.actions[place]
        for view in self.views:
            del view.losses[place]

    def add_view(self) -> Text:
        self.views.append(View(Entry(""), deepcopy(self.views[0].losses)))
        return self.views[-1].name

    def read(self) -> Decision:
        reader = EntryReader()
        chances = [reader.share(state.probability) for state in self.states[:-1]]
        if sum(chances) > 1:
            reader.refuse(self.states[-2].probability, "The probabilities add up to more than 100%.")
        chances.append(Fraction(1) - sum(chances))
        stakeholders = [
            Stakeholder(
                view.name.value.strip(),
                reader.number(view.weight, low=0) if len(self.views) > 1 else Fraction(1),
                DecisionProblem([list(map(reader.number, row)) for row in view.losses], chances),
            )
            for view in self.views
        ]
        test = (self.rates.read(reader), reader.number(self.test_cost, low=0)) if self.testing.value else None
        reader.check()
        if not any(each.weight for each in stakeholders):
            raise RefusedError([(self.views[-1].weight, "Give at least one stakeholder a weight above 0.")])
        states = [state.name.value.strip() for state in self.states]
        return Decision([action.value.strip() for action in self.actions], states, stakeholders, test)


Inputs = SingleInputs | SeriesInputs | PairInputs | CuttingInputs | DecisionInputs
