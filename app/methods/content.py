"""The sentences and tables that the screen and the report share."""

from typing import NamedTuple

from core.instrument import Instrument, Rule
from core.intervals import Estimate
from core.methods.learned import Coefficients, FoundRule, Gallery, Learned, Profile, Weights
from core.methods.nearness import BALANCE
from core.methods.words import answer, answers, heaviest_first, quorum, reading, traits, usual_answers
from core.numbers import UNDEFINED, counted, decimal, percent
from core.sheets import Sheet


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
                " profile lists where it departs from the usual answers, with the share of its members who"
                " do too. Its outcome rate is that of its own members."
            )
        case FoundRule() if learned.rule == instrument.protocol:
            return "No better rule", "The search found no short rule that does better than the current one."
        case FoundRule():
            return "The found rule beside the current one", (
                "A rule fires when all of its conditions hold. These figures are from the clients that the"
                " rule was found on, which flatters it: judge it by its results on held-out clients."
            )
        case Coefficients():
            return "Odds ratios", (
                "By how much an answer multiplies the odds of doing well when all other items are equal."
                " Above 1 goes with doing well. A ratio shows association, not cause."
            )


def weight_listing(instrument: Instrument, learned: Weights) -> Listing:
    def row(place: int) -> list[str]:
        item, weight = instrument.items[place], learned.weights[place]
        sides = [reading(item, weight > 0), reading(item, weight < 0)] if weight else ["–", "–"]
        return [item.label, *sides, str(abs(weight)), "■" * abs(weight)]

    columns = ["Item", "Goes with doing well", "Goes with not doing well", "Weight", ""]
    return Listing(Sheet("Item weights", columns, [*map(row, heaviest_first(learned.weights))]), range(3, 4))


def odds_listing(instrument: Instrument, learned: Coefficients) -> Listing:
    def row(place: int) -> list[str]:
        item, ratio = instrument.items[place], learned.odds_ratio(place)
        return [answer(item, True), reading(item, False), decimal(ratio.value), _interval(ratio)]

    columns = ["Answer", "Compared with", "Odds ratio", "95% interval"]
    return Listing(Sheet("Odds ratios", columns, [*map(row, heaviest_first(learned.slopes))]), range(2, 4))


def accuracy_listing(instrument: Instrument, learned: FoundRule) -> Listing:
    rows = [
        [
            rule.name,
            percent(table.fp_rate.value),
            percent(table.fn_rate.value),
            decimal(table.dlr_pos.value),
            decimal(table.dlr_neg.value),
        ]
        for rule, table in dict(
            [(learned.rule, learned.found), (instrument.protocol, learned.current)]
        ).items()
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
            f"{'And' if number else 'Fires on'} {quorum(condition.at_least, len(condition.items))}:",
            answers(instrument, condition.of, condition.of_absent),
        )
        for number, condition in enumerate(rule.conditions)
    ]


def usual_text(instrument: Instrument, gallery: Gallery) -> str:
    return " · ".join(usual_answers(instrument, gallery)) or "No item tells these clients' outcomes apart."


def trait_lines(instrument: Instrument, gallery: Gallery, profile: Profile) -> list[str]:
    lines = [f"{trait.text} ({percent(trait.share, 0)})" for trait in traits(instrument, gallery, profile)]
    return lines or ["The usual answers"]


def rate_interval(profile: Profile) -> str:
    return f"{percent(profile.rate.low, 0)}–{percent(profile.rate.high, 0)}"


def _interval(estimate: Estimate) -> str:
    return UNDEFINED if estimate.value is None else f"{decimal(estimate.low)}–{decimal(estimate.high)}"
