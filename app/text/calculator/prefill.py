"""Scenarios made from figures that come from elsewhere: another screen, or another topic."""

from dataclasses import astuple, replace
from fractions import Fraction

from app.text.calculator.examples import acting, matrix
from app.text.calculator.figures import chance
from app.text.calculator.scenario import TOPICS, provenance
from app.text.phrases import uncapital
from core.bayes.decision import rounded_costs
from core.bayes.entries import Entry, number_entry, share_entry
from core.bayes.inputs import (
    CuttingInputs,
    DecisionInputs,
    Inputs,
    JointInputs,
    NamedTest,
    PairInputs,
    Rates,
    SeriesInputs,
    SingleInputs,
    texts,
)
from core.bayes.scenario import Origin, Scenario, Topic
from core.bayes.single import Accuracy
from core.numbers import Real
from core.stats.intervals import proportion
from core.stats.measured import ClientEstimate, MeasuredPair, MeasuredScores, MeasuredTest, Prefill


def received(given: Prefill, threshold: Fraction | None) -> Scenario[Inputs]:
    """`threshold` is that of the assessment form, if it has one."""
    match given:
        case ClientEstimate():
            return _referral(given)
        case MeasuredTest():
            counts = texts(astuple(given.counts))
            return _measured("single", SingleInputs(start=Entry("counts"), counts=counts), given)
        case MeasuredPair():
            first, second = map(NamedTest, texts(given.names))
            cases = JointInputs(counts=texts(astuple(given.among_positive)))
            others = JointInputs(counts=texts(astuple(given.among_negative)))
            inputs = PairInputs(tests=(first, second), groups=(cases, others), start=Entry("counts"))
            return _measured("pair", inputs, given)
        case MeasuredScores():
            cutting = CuttingInputs(kind=Entry("clinic"))
            if threshold is not None:
                cutting.cut.cut.value = share_entry(threshold)
            return Scenario("cutting", cutting, scores=given)


def _measured(topic: Topic, inputs: Inputs, given: MeasuredTest | MeasuredPair) -> Scenario[Inputs]:
    source = f"{given.source}. A case is a client with a positive outcome"
    return Scenario(topic, inputs, Origin(source, inputs, given.synthetic))


def _referral(estimate: ClientEstimate) -> Scenario[Inputs]:
    """The estimate is already a probability, so no test is applied to it."""
    share, votes = Fraction(estimate.positive, estimate.voters), f"{estimate.positive} of {estimate.voters}"
    costs = rounded_costs(estimate.threshold, share)
    losses = [(0, number_entry(costs.false_positive)), (number_entry(costs.false_negative), 0)]
    inputs = matrix(votes, ("Outcome met", "Not met"), "Refer", "Do not refer", Clinic=losses)
    source = f"an assessment: {votes} similar clients met the outcome"
    limits = proportion(estimate.positive, estimate.voters)
    if limits.low is not None and limits.high is not None:
        source += f" (95% CI {chance(limits.low)}–{chance(limits.high)})"
    if share == estimate.threshold:
        source += ", just at the threshold, which the form calls positive"
    origin = Origin(source, inputs, estimate.synthetic, only_probability=True, from_form=True)
    return Scenario("decision", inputs, origin)


def as_one_test(start: Scenario[Inputs], base_rate: Real, accuracy: Accuracy) -> Scenario[Inputs]:
    inputs = SingleInputs(Entry(share_entry(base_rate)), Rates.of(accuracy))
    return Scenario("single", inputs, _carried(start, inputs))


def as_first_test(start: Scenario[Inputs], base_rate: Real, accuracy: Accuracy) -> Scenario[Inputs]:
    test = NamedTest(Entry("Test 1"), Rates.of(accuracy), Entry("positive"))
    inputs = SeriesInputs(Entry(share_entry(base_rate)), [test])
    return Scenario("series", inputs, _carried(start, inputs))


def as_decision(start: Scenario[Inputs], probability: Real, test: Accuracy | None = None) -> Scenario[Inputs]:
    """Carry a probability from `start` on to a decision, with any test that is yet to be done."""
    inputs = acting(share_entry(probability))
    if test:
        inputs = replace(inputs, testing=Entry(True), rates=Rates.of(test), test_cost=Entry("0"))
    return Scenario("decision", inputs, replace(_carried(start, inputs), only_probability=True))


def keeping_matrix(arrived: Scenario[Inputs], current: Scenario[DecisionInputs]) -> Scenario[Inputs]:
    """A probability that arrives joins the user's own disutilities, if they are about the same state."""
    new, own = arrived.inputs, current.inputs
    if not isinstance(new, DecisionInputs) or current.implied:
        return arrived
    if len(own.states) != 2 or own.states[0].name != new.states[0].name:
        return arrived
    kept = replace(new, states=[new.states[0], own.states[1]], actions=own.actions, views=own.views)
    return replace(arrived, inputs=kept)


def _carried(start: Scenario[Inputs], inputs: Inputs) -> Origin:
    source = f"“{TOPICS[start.topic]}”"
    if detail := provenance(start):
        source += f", {uncapital(detail)}"
    return Origin(source, inputs, start.synthetic)
