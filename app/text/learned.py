"""The sentences and tables that the screen and the report share."""

from typing import NamedTuple

from core.instruments.instrument import Condition, Instrument, Rule
from core.numbers import UNDEFINED, counted, decimal, percent
from core.prediction.methods.learned import Coefficients, FoundRule, Gallery, Learned, Profile, Weights
from core.prediction.methods.weighted_distance import BALANCE
from core.prediction.methods.words import answer, answers, heaviest_first, traits, usual_answers
from core.sheets import Sheet
from core.stats.intervals import Estimate


class Listing(NamedTuple):
    """A sheet of formatted cells, and which of its columns hold numbers."""

    sheet: Sheet
    numbers: range


def introduction(instrument: Instrument, learned: Learned) -> tuple[str, str]:
    """A heading, and how to read what follows."""
    match learned:
        case Weights():
            return "Item weights", (
                f"The {learned.k:,} nearest past clients vote, with all who tie; cross-validation chose that"
                " number. Two clients are as far apart as the weights of the items on which they differ,"
                f" plus {BALANCE} times whatever part of that does not cancel out between better and worse"
                " answers. A weight shows association, not cause."
            )
        case Gallery():
            return counted(len(learned.profiles), "typical profile"), (
                "Each past client belongs to the profile that is nearest by the learned item weights. A"
                " profile lists the answers in which most of its members depart from the usual ones, with the"
                " share who do. Its outcome rate is that of its own members."
            )
        case FoundRule() if learned.rule == instrument.protocol:
            return "No better rule", "The search found no short rule that does better than the current one."
        case FoundRule():
            return "The found rule beside the current one", (
                "These figures are from the clients that the rule was found on, which flatters it. Judge it"
                " by its results on held-out clients."
            )
        case Coefficients():
            return "Odds ratios", (
                "By how much an answer multiplies the odds of doing well when all other items are equal."
                " Above 1 goes with doing well. A ratio shows association, not cause."
            )


def weight_listing(instrument: Instrument, learned: Weights) -> Listing:
    def row(place: int) -> list[str]:
        item, weight = instrument.items[place], learned.weights[place]
        sides = [item.describe(weight > 0), item.describe(weight < 0)] if weight else ["–", "–"]
        return [item.label, *sides, str(abs(weight)), "■" * abs(weight)]

    columns = ["Item", "Goes with doing well", "Goes with not doing well", "Weight", ""]
    return Listing(Sheet("Item weights", columns, [*map(row, heaviest_first(learned.weights))]), range(3, 4))


def odds_listing(instrument: Instrument, learned: Coefficients) -> Listing:
    def row(place: int) -> list[str]:
        item, ratio = instrument.items[place], learned.odds_ratio(place)
        return [answer(item, True), item.describe(False), decimal(ratio.value), _interval(ratio)]

    columns = ["Answer", "Compared with", "Odds ratio", "95% interval"]
    return Listing(Sheet("Odds ratios", columns, [*map(row, heaviest_first(learned.slopes))]), range(2, 4))


def accuracy_listing(instrument: Instrument, learned: FoundRule) -> Listing:
    tables = {learned.rule: learned.found, instrument.protocol: learned.current}
    rows = [
        [
            title,
            percent(tables[rule].fp_rate.value),
            percent(tables[rule].fn_rate.value),
            decimal(tables[rule].dlr_pos.value),
            decimal(tables[rule].dlr_neg.value),
        ]
        for rule, title in rule_titles(instrument, learned).items()
    ]
    clients = f"On the same {counted(learned.found.total, 'client')}"
    columns = [clients, "False positives", "False negatives", "DLR+", "DLR−"]
    return Listing(Sheet("Accuracy of the rules", columns, rows), range(1, 5))


def rule_titles(instrument: Instrument, learned: FoundRule) -> dict[Rule, str]:
    """One entry only, if the search kept the current rule."""
    return {learned.rule: learned.rule.name, instrument.protocol: f"{instrument.protocol.name} (current)"}


def clauses(instrument: Instrument, rule: Rule) -> list[tuple[str, list[str]]]:
    """For each condition, how many answers it needs and the answers that count."""
    return [
        (
            f"{'And' if number else 'Fires on'} {_quorum(condition)}:",
            answers(instrument, condition.of, condition.of_absent),
        )
        for number, condition in enumerate(rule.conditions)
    ]


def usual_lines(instrument: Instrument, gallery: Gallery) -> list[str]:
    return usual_answers(instrument, gallery) or ["No item tells these clients' outcomes apart."]


def trait_lines(instrument: Instrument, gallery: Gallery, profile: Profile) -> list[str]:
    lines = [f"{trait.text} ({percent(trait.share, 0)})" for trait in traits(instrument, gallery, profile)]
    return lines or ["Mostly the usual answers"]


def bulleted(lines: list[str]) -> str:
    return "\n".join(f"•  {line}" for line in lines)


def rate_interval(profile: Profile) -> str:
    return f"{percent(profile.rate.low, 0)}–{percent(profile.rate.high, 0)}"


def _quorum(condition: Condition) -> str:
    items = len(condition.items)
    if condition.at_least == items:
        return {1: "this answer", 2: "both of these answers"}.get(items, f"all {items} of these answers")
    return f"at least {condition.at_least} of these {items} answers"


def _interval(estimate: Estimate) -> str:
    return UNDEFINED if estimate.value is None else f"{decimal(estimate.low)}–{decimal(estimate.high)}"
