"""What each method learned: the sentences and tables that the screen and the report share."""

import math

from msgspec.structs import replace

from app.text.instruments.items import answers_that_are
from app.text.instruments.names import outcome_name, rule_name
from app.text.prediction.methods import method_label
from app.text.prediction.variables import at_levels, level_label, trait, variable_label
from app.text.table import COUNT, HUNDREDTHS, PERCENT, Heading, ResultTable
from core.errors import UserError
from core.instruments.instrument import Condition, Instrument, Rule
from core.numbers import counted, percent, plain
from core.prediction.methods.learned import FoundRule, Gallery, Learned, Profile, Regression
from core.prediction.methods.rule import RULE
from core.prediction.methods.traits import traits, usual
from core.prediction.points.model import Clause, Points
from core.prediction.points.search import Nearness

PROFILE, RAISES, LOWERS = "Profile", "Answers that raise the odds", "Answers that lower them"
PROFILES_DRAWN = (
    "Each column is a profile. Above is its outcome rate, with a 95% interval. Below are the items on which"
    " most of its members depart from the usual. The Excel report lists their answers."
)
RULE_SAVED = "Saved as {file}. This clinic keeps its current rule."
USUAL = "The usual answers."
_MOST_COMBINATIONS, _FEWEST_CLIENTS = 12, 20
_CHARTS = (
    "Each chart shows by how much an answer multiplies the odds of the outcome, all else being equal; the"
    " heaviest item is first. It is association, not cause."
)
_CHARTS_IN_PART = (
    "Each chart shows by how much an answer multiplies the odds of the outcome; the heaviest item is first."
    " Combinations of answers count too, so a flat chart does not mean that an item is ignored. It is"
    " association, not cause."
)


def introduction(instrument: Instrument, learned: Learned) -> tuple[str, str]:
    """A heading, and how to read what follows."""
    match learned:
        case Nearness():
            charts = _CHARTS_IN_PART if learned.points.combinations else _CHARTS
            if not learned.points.unit:
                charts = "Each chart shows an item's points: more go with the outcome."
            return "What each answer counts for", (
                f"{charts} Two clients are near when their answers count alike, and the {learned.k:,} nearest"
                " past clients vote, with all who tie."
            )
        case Regression():
            return "Odds ratios", f"{_CHARTS} The whiskers and dotted lines are 95% intervals."
        case Gallery():
            return counted(len(learned.profiles), "typical profile"), (
                "Each past client belongs to the profile that is nearest by what the answers count for. A"
                " profile lists where most of its members depart from the usual, with the share who do. Its"
                " outcome rate is that of its own members."
            )
        case FoundRule() if learned.rule == instrument.protocol:
            return "No better rule", (
                "The search found no short rule that clearly beats the current one"
                " on clients that it had not seen."
            )
        case FoundRule():
            return "The found rule beside the current one", (
                "The rule was found on two thirds of the clients. These figures are from the other third."
                if learned.held_out
                else "These figures are from the clients that the rule was found on, which flatters it."
            )


def effect_axis(points: Points) -> str:
    return "Odds ×" if points.unit else "Points"


def as_table(instrument: Instrument, learned: Learned) -> ResultTable:
    """For a spreadsheet."""
    match learned:
        case Gallery():
            return profiles(instrument, learned)
        case FoundRule():
            rows = [
                (name, needs, "; ".join(answers))
                for rule, name in rule_titles(instrument, learned).items()
                for needs, answers in clauses(instrument, rule)
            ]
            return ResultTable(
                "The rules", [Heading(t, t.lower()) for t in ("Rule", "Needs", "Answers")], rows
            )
    points = learned.points
    effects = [
        (
            variable_label(instrument, term.variable),
            level_label(instrument, term.variable, level),
            math.exp(term.points[level] / points.unit) if points.unit else term.points[level],
        )
        for term in sorted(points.terms, key=lambda term: -term.weight)
        for level in term.seen
    ]
    headings = [
        Heading("Item", "item"),
        Heading("Answer", "answer"),
        Heading(effect_axis(points), "effect", HUNDREDTHS),
    ]
    return ResultTable(introduction(instrument, learned)[0], headings, effects)


def combinations(instrument: Instrument, points: Points) -> ResultTable | None:
    """Those that move the most clients furthest. The largest odds alone would pick slivers."""

    def words(clause: Clause) -> str:
        term = points.terms[clause.term]
        variable, spare = term.variable, term.variable.spare
        text = at_levels(instrument, variable, range(spare + 1)[clause.low : clause.high + 1])
        if clause.low < spare <= clause.high and term.sizes[spare]:
            return f"{text}, or {level_label(instrument, variable, spare).lower()}"
        return text

    shown = [each for each in points.combinations if len(each.clauses) > 1 and each.size >= _FEWEST_CLIENTS]
    if not (shown and points.unit):
        return None
    cases = sum(points.terms[0].sizes)
    rows = [
        (math.exp(each.points / points.unit), each.size / cases, " · ".join(map(words, each.clauses)))
        for each in sorted(shown, key=lambda each: -(each.points**2) * each.size)[:_MOST_COMBINATIONS]
    ]
    more = len(points.combinations) - len(rows)
    # The numbers come first, since the words can be wider than the window.
    headings = [
        Heading("Odds ×", style=HUNDREDTHS),
        Heading("Past clients", style=PERCENT),
        Heading("When all of these hold"),
    ]
    note = "These come on top of the charts, and several can hold at once."
    note = f"And {more:,} more. {note}" if more else note
    return ResultTable("Answers that say more together", headings, rows, note)


def accuracy(instrument: Instrument, learned: FoundRule) -> ResultTable:
    records = {learned.rule: learned.found, instrument.protocol: learned.current}
    rows = [
        (title, record.fp_rate, record.fn_rate, record.dlr_pos, record.dlr_neg)
        for rule, title in rule_titles(instrument, learned).items()
        for record in [records[rule]]
    ]
    headings = [
        Heading(f"On the same {counted(learned.found.total, 'client')}", "rule"),
        *(Heading(title, style=PERCENT, interval=True) for title in ("False positives", "False negatives")),
        *(Heading(title, style=HUNDREDTHS, interval=True) for title in ("DLR+", "DLR−")),
    ]
    return ResultTable("Accuracy of the rules", headings, rows)


def rule_titles(instrument: Instrument, learned: FoundRule) -> dict[Rule, str]:
    """One entry only, if the search kept the current rule."""
    return {
        learned.rule: method_label(RULE.name),
        instrument.protocol: f"Current: {rule_name(instrument)}",
    }


def clauses(instrument: Instrument, rule: Rule) -> list[tuple[str, list[str]]]:
    """For each condition, how many answers it needs and the answers that count."""
    found = [(_quorum(condition), _parts(instrument, condition)) for condition in rule.conditions]
    listed = [
        (f"And {needs}:" if n else f"Fires on {needs}:", parts) for n, (needs, parts) in enumerate(found)
    ]
    for level in (level for level in rule.levels if level.positive):
        listed += [
            (f"Level {level.level} needs {_quorum(c)}:", _parts(instrument, c)) for c in level.conditions
        ]
    return [*listed, ("Unless:", [each.label for each in rule.exclusions])] if rule.exclusions else listed


def worded(instrument: Instrument, rule: Rule) -> Rule:
    """A found rule, with names that do on a form, where its items are not listed."""

    def named(condition: Condition) -> Condition:
        first, *more = _parts(instrument, condition)
        label = f"At least {condition.at_least} of “{first}” and {len(more)} more" if more else first
        return replace(condition, label=label)

    return replace(rule, name=method_label(RULE.name), conditions=tuple(map(named, rule.conditions)))


def instrument_file(instrument: Instrument, found: FoundRule, *, synthetic: bool) -> bytes:
    """The same items and outcome, with the found rule as the protocol."""
    from core.instruments.editing import as_toml  # tomlkit is kept off the launch

    if found.rule == instrument.protocol:
        raise UserError("The search found no better rule, so no instrument file was written.")
    source = "synthetic" if synthetic else "past"
    changed = replace(
        instrument,
        id=f"{instrument.id}-found-rule",
        title=f"{instrument.title}, with a rule found on {source} clients",
        protocol=worded(instrument, found.rule),
    )
    header = (
        f"# The rule below was found by search on {source} clients. It has no clinical validation.\n"
        "# The rest is copied from the instrument that they were assessed with, less that file's comments.\n"
    )
    return (header + as_toml(changed)).encode()


def usual_lines(instrument: Instrument, gallery: Gallery) -> list[str]:
    return [trait(instrument, each) for each in usual(gallery)] or [
        "No item tells these clients' outcomes apart."
    ]


def trait_lines(instrument: Instrument, gallery: Gallery, profile: Profile) -> list[str]:
    lines = [f"{trait(instrument, each)} ({percent(each.share, 0)})" for each in traits(gallery, profile)]
    return lines or ["Mostly the usual answers"]


def profiles(instrument: Instrument, gallery: Gallery) -> ResultTable:
    rows = [
        (str(number), " · ".join(trait_lines(instrument, gallery, profile)), profile.size, profile.rate)
        for number, profile in enumerate(gallery.profiles, 1)
    ]
    headings = [
        Heading(PROFILE),
        Heading("What sets it apart"),
        Heading("Clients", style=COUNT),
        Heading(outcome_name(instrument), style=PERCENT, interval=True),
    ]
    return ResultTable("Typical profiles", headings, rows)


def profile_rate(instrument: Instrument, profile: Profile) -> str:
    return rate_of(instrument, profile.rate.value)


def rate_of(instrument: Instrument, rate: float | None) -> str:
    return f"{outcome_name(instrument)}: {percent(rate, 0)}"


def profile_counts(profile: Profile) -> str:
    low, high = percent(profile.rate.low, 0), percent(profile.rate.high, 0)
    return f"{profile.positive:,} of {profile.size:,} clients · 95% interval {low}–{high}"


def bulleted(lines: list[str]) -> str:
    return "\n".join(f"•  {line}" for line in lines)


def _parts(instrument: Instrument, condition: Condition) -> list[str]:
    """What counts towards a condition, in the instrument's order."""
    names = {scale.id: scale.label for scale in instrument.all_scales} | {
        i.id: i.label for i in instrument.items
    }
    cut = [item for item in instrument.items if item.id in (*condition.of, *condition.of_absent)]
    return [
        *(f"{item.label}: {answers_that_are(item, item.id in condition.of)}" for item in cut),
        *(
            f"{names[item]}: {' or '.join(map(instrument.item(item).meaning, codes))}"
            for item, codes in condition.codes.items()
        ),
        *(f"{names[name]}: {plain(low)} to {plain(high)}" for name, (low, high) in condition.ranges.items()),
        *(inner.label for inner in condition.conditions),
    ]


def _quorum(condition: Condition) -> str:
    parts = sum(
        map(len, (condition.of, condition.of_absent, condition.codes, condition.ranges, condition.conditions))
    )
    if condition.at_least == parts:
        return {1: "this answer", 2: "both of these answers"}.get(parts, f"all {parts} of these answers")
    return f"at least {condition.at_least} of these {parts} answers"
