"""A decision: regrets, the best action and where it flips, testing first, and who disagrees."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from app.text.calculator.figures import chance, figure, told_apart
from app.text.calculator.findings import Figure, Findings, as_typed, marked, numbered, rates, stretch, table
from app.text.phrases import listed
from app.text.table import ResultTable
from core.bayes.decision import Decision, DecisionProblem, Matrix, Stretch, Trial
from core.bayes.entries import number_entry
from core.stats.undefined import Undefined


def named(decision: Decision) -> Decision:
    people = decision.stakeholders
    names = numbered("Stakeholder", [each.name for each in people])
    return Decision(
        numbered("Action", decision.actions),
        numbered("State", decision.states),
        [replace(each, name=name) for each, name in zip(people, names, strict=True)],
        decision.test,
    )


def describe(decision: Decision) -> Findings:
    choice, trial, several = decision.choice, decision.trial, len(decision.stakeholders) > 1
    best = choice.best
    figures = [
        Figure(
            "Best action",
            _plain(decision, best),
            "a tie" if len(best) > 1 else "by weighted views" if several else "",
        ),
        Figure(
            "Expected disutility",
            figure(min(choice.expected)),
            f"regret {figure(min(choice.expected_regrets))}",
        ),
        Figure("It flips at", _flip_points(choice), f"the probability is {_now(choice)}"),
    ]
    sentences, tables = [_best(decision), _flips(decision)], [_regrets(decision)]
    if trial:
        gain = trial.gain(choice.probability)
        answer = "Yes" if gain > 0 else "No" if gain < 0 else "No gain"
        figures.append(
            Figure("Test first?", answer, f"worth {figure(trial.worth)}, costs {figure(trial.cost)}")
        )
        sentences.append(_testing(decision, trial))
    if several:
        sentences.append(_disagreement(decision))
        tables.append(_stakeholders(decision))
    return Findings(_given(decision), figures, sentences, tables)


def _plain(decision: Decision, actions: Iterable[int]) -> str:
    return " or ".join(decision.actions[action] for action in actions)


def _quoted(decision: Decision, actions: Iterable[int]) -> str:
    return listed((f"“{decision.actions[action]}”" for action in actions), "or")


def _stretches(decision: Decision, stretches: Sequence[Stretch]) -> str:
    return listed(stretch(*each, decision.choice.probability) for each in stretches)


def _flip_points(choice: DecisionProblem) -> str:
    return ", ".join(told_apart(flip, choice.probability)[0] for flip in choice.flips) or "no point"


def _now(choice: DecisionProblem) -> str:
    """The probability, with as many places as show its side of a flip."""
    return max(
        (told_apart(choice.probability, flip)[0] for flip in [choice.probability, *choice.flips]), key=len
    )


def _given(decision: Decision) -> list[str]:
    def cells(matrix: Matrix) -> str:
        return "; ".join(
            f"{action}: "
            + ", ".join(
                f"{number_entry(cell)} if “{state}”" for cell, state in zip(row, decision.states, strict=True)
            )
            for action, row in zip(decision.actions, matrix, strict=True)
        )

    chances = zip(decision.states, decision.choice.chances, strict=True)
    given = [", ".join(f"{state} {as_typed(share)}" for state, share in chances)]
    for each in decision.stakeholders:
        whose = f"Disutilities for {each.name} (weight {number_entry(each.weight)})"
        given.append(
            f"{whose if len(decision.stakeholders) > 1 else 'Disutilities'}. {cells(each.choice.matrix)}"
        )
    if trial := decision.trial:
        given.append(
            f"A test for {decision.states[0]}: {rates(trial.accuracy)}, cost {number_entry(trial.cost)}"
        )
    return given


def _best(decision: Decision) -> str:
    choice = decision.choice
    best, regrets = choice.best, choice.expected_regrets
    start = f"With “{decision.states[0]}” at {_now(choice)}"
    if len(best) > 1:
        return f"{start}, it is a tie: {_quoted(decision, best)} will do equally well."
    second = sorted(range(len(regrets)), key=regrets.__getitem__)[1]
    return (
        f"{start}, the best action is {_quoted(decision, best)}: its expected regret is"
        f" {figure(min(regrets))}, against {figure(regrets[second])} for {_quoted(decision, [second])}."
    )


def _flips(decision: Decision) -> str:
    bands, now = decision.choice.bands, decision.choice.probability
    if len(bands) == 1:
        return f"Whatever that probability, no action does better than {_quoted(decision, bands[0].best)}."
    choices = "; ".join(
        f"{_quoted(decision, band.best)} {stretch(band.low, band.high, now)}" for band in bands
    )
    return f"As that probability changes, choose {choices}."


def _testing(decision: Decision, trial: Trial) -> str:
    choice, plans = trial.choice, []
    gain = trial.gain(choice.probability)
    for word, seen in (
        ("positive", trial.accuracy.evidence(True)),
        ("negative", trial.accuracy.evidence(False)),
    ):
        after = seen.probability(choice.probability)
        if not isinstance(after, Undefined):
            plans.append(f"if {word} ({chance(after)}), {_quoted(decision, choice.best_at(after))}")
    if gain > 0:
        verdict = f"Test first, which saves {figure(gain)} after its cost: {'; '.join(plans)}."
    elif trial.worth:
        verdict = (
            f"Testing first does not pay: it would save {figure(trial.worth)} and cost {figure(trial.cost)}."
        )
    else:
        verdict = "Testing first does not pay: neither result would change the action."
    where = (
        f"It pays {_stretches(decision, trial.pays_over)}."
        if trial.pays_over
        else "It pays at no probability."
    )
    return f"{verdict} {where}"


def _disagreement(decision: Decision) -> str:
    if agreed := decision.agreed(decision.choice.probability):
        now = f"All stakeholders would choose {_quoted(decision, sorted(agreed))} here."
    else:
        camps: dict[tuple[int, ...], list[str]] = {}
        for each in decision.stakeholders:
            camps.setdefault(each.choice.best, []).append(each.name)
        views = "; ".join(
            f"{listed(who)} would choose {_quoted(decision, best)}" for best, who in camps.items()
        )
        now = f"The stakeholders disagree here: {views}."
    if not decision.disputed:
        return f"{now} They agree at every probability."
    return f"{now} They disagree {_stretches(decision, decision.disputed)}."


def _regrets(decision: Decision) -> ResultTable:
    choice = decision.choice
    lines = [
        [
            marked(action, place in choice.best),
            *map(figure, (*choice.regrets[place], choice.expected_regrets[place], choice.expected[place])),
        ]
        for place, action in enumerate(decision.actions)
    ]
    columns = [
        "Action",
        *(f"If “{state}”" for state in decision.states),
        "Expected regret",
        "Expected disutility",
    ]
    return table(
        "Regrets, by weighted views" if len(decision.stakeholders) > 1 else "Regrets", columns, lines
    )


def _stakeholders(decision: Decision) -> ResultTable:
    chosen = decision.choice.best[0]
    lines = [
        [
            each.name,
            chance(decision.share(each)),
            _plain(decision, each.choice.best),
            _flip_points(each.choice),
            figure(each.choice.expected[chosen] - min(each.choice.expected)),
        ]
        for each in decision.stakeholders
    ]
    columns = ["Stakeholder", "Weight", "Would choose", "Flips at", "Gives up"]
    return table("Each stakeholder's view", columns, lines)
