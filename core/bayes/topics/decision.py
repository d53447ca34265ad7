"""A decision: regrets, the best action and where it flips, testing first, and who disagrees."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from core.bayes.decision import Choice, Decision, Matrix, Stakeholder, Stretch, Trial
from core.bayes.entries import YES, Entries, Reader, number_entry, rows
from core.bayes.findings import MARK, Figure, Findings, as_typed, listed, rates, stretch
from core.bayes.values import Undefined, chance, figure, told_apart
from core.sheets import Sheet

MOST_ACTIONS, MOST_STATES, MOST_STAKEHOLDERS = 6, 4, 6


def read(entries: Entries) -> Decision:
    reader = Reader(entries)
    actions, states, people = (rows(entries, key) for key in ("actions", "states", "stakeholders"))
    chances = [reader.share(f"probability.{state}") for state in states[:-1]]
    if sum(chances) > 1:
        reader.refuse(f"probability.{states[-2]}", "The probabilities add up to more than 100%.")
    chances.append(Fraction(1) - sum(chances))
    stakeholders = [
        Stakeholder(
            name,
            reader.number(f"weight.{who}", low=0) if len(people) > 1 else Fraction(1),
            Choice([[reader.number(f"loss.{who}.{a}.{s}") for s in states] for a in actions], chances),
        )
        for who, name in zip(people, names(entries, "stakeholder"), strict=True)
    ]
    test = (reader.accuracy(), reader.number("test_cost", low=0)) if reader.text("testing") == YES else None
    reader.check()
    if not any(each.weight for each in stakeholders):
        reader.refuse(f"weight.{people[-1]}", "Give at least one stakeholder a weight above 0.")
        reader.check()
    return Decision(names(entries, "action"), names(entries, "state"), stakeholders, test)


def names(entries: Entries, kind: str) -> list[str]:
    """Of the actions, states or stakeholders. One left blank goes by its number."""
    numbered = enumerate(rows(entries, f"{kind}s"), start=1)
    return [Reader(entries).text(f"{kind}.{row}", f"{kind.capitalize()} {n}") for n, row in numbered]


def describe(decision: Decision) -> Findings:
    choice, trial, several = decision.choice, decision.trial, len(decision.stakeholders) > 1
    best = choice.best
    figures = [
        Figure(
            "Best action", _plain(decision, best), "a tie" if len(best) > 1 else "by weighted views" * several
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


def _flip_points(choice: Choice) -> str:
    return ", ".join(told_apart(flip, choice.probability)[0] for flip in choice.flips) or "no point"


def _now(choice: Choice) -> str:
    """The probability, with as many places as show its side of a flip."""
    return max(
        (told_apart(choice.probability, flip)[0] for flip in [choice.probability, *choice.flips]), key=len
    )


def _given(decision: Decision) -> list[str]:
    def cells(matrix: Matrix) -> str:
        return "; ".join(
            f"{action}: "
            + ", ".join(
                f"{number_entry(cell)} if {state}" for cell, state in zip(row, decision.states, strict=True)
            )
            for action, row in zip(decision.actions, matrix, strict=True)
        )

    chances = zip(decision.states, decision.choice.chances, strict=True)
    given = [", ".join(f"{state} {as_typed(share)}" for state, share in chances)]
    for each in decision.stakeholders:
        whose = f" for {each.name} (weight {number_entry(each.weight)})" * (len(decision.stakeholders) > 1)
        given.append(f"Disutilities{whose}. {cells(each.choice.matrix)}")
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


def _regrets(decision: Decision) -> Sheet:
    choice = decision.choice
    lines = [
        [
            action + MARK * (place in choice.best),
            *map(figure, (*choice.regrets[place], choice.expected_regrets[place], choice.expected[place])),
        ]
        for place, action in enumerate(decision.actions)
    ]
    columns = [
        "Action",
        *(f"If {state}" for state in decision.states),
        "Expected regret",
        "Expected disutility",
    ]
    return Sheet(
        "Regrets, by weighted views" if len(decision.stakeholders) > 1 else "Regrets", columns, lines
    )


def _stakeholders(decision: Decision) -> Sheet:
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
    return Sheet("Each stakeholder's view", columns, lines)
