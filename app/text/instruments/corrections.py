"""What a correction of the instrument changes, and what that would do to the clinic's past."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from app.text.instruments.names import outcome_name, rule_name, version_of
from core.instruments.instrument import Instrument
from core.instruments.item import Item
from core.instruments.rule import Condition, Rule
from core.instruments.scale import Scale
from core.instruments.versions import Rewording
from core.numbers import counted, percent, plain
from core.records.cases import Census
from core.records.impact import Impact, Shift

NO_CHANGE = "That is the version in force, so nothing was changed."
KEPT = "Signed records keep the result that was shown."
REFERENCE_KEPT = (
    "The form's estimate still rests on the reference in use, as that was published. "
    "Evaluate and publish again for it to follow this version."
)
OUT_OF_DATE = "A supervisor has corrected the instrument. Reload to go on; your draft is kept."
SAME_MEANING = "The new wording means the same as the old"
NEVER_CORRECTED = "The instrument has never been corrected."
ABOUT_ASSUMPTIONS = (
    "Which answers count, and the days in which a follow-up falls, are partly assumptions. Check them"
    " against your manual. You see what a correction would change before it is in force."
)
ABOUT_THE_FILE = (
    "To change the rule, a scale, labels or guidance, or to add an item: export the instrument, edit the"
    " file, and update from it. A workstation can update from the same file."
)
ABOUT_FOLLOW_UP = (
    "The follow-up is the reassessment nearest the target day, from the earliest to the latest. A client has"
    " improved if their {scale} is then better by the least change."
)
EXPORTED = "Wrote {path}."
_Facts = Iterator[tuple[str, str]]


class Difference(NamedTuple):
    what: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.what}: {self.before} → {self.after}"


def version_name(instrument: Instrument) -> str:
    return f"{instrument.title}, {version_of(instrument)}"


def changes(before: Instrument, after: Instrument) -> list[Difference]:
    old, new = (_gathered(_facts(each, before.position)) for each in (before, after))
    return [
        Difference(what, old.get(what) or "none", new.get(what) or "none")
        for what in new | old
        if old.get(what, "") != new.get(what, "")
    ]


def reworded(rewordings: Sequence[Rewording]) -> str:
    more = f" And {len(rewordings) - 3} more." if len(rewordings) > 3 else ""
    each = " ".join(f"{r.what} would read “{r.new}”, not “{r.old}”." for r in rewordings[:3])
    return f"Past answers take on new wording. {each}{more} For a new meaning, add a code or an item instead."


def impact_lines(instrument: Instrument, impact: Impact) -> list[str]:
    total = counted(impact.before.assessments, "past assessment")
    met, unmet = (f"“{outcome_name(instrument, side)}”" for side in (True, False))
    lines = [
        f"{rule_name(instrument)}: the call would change for {impact.calls.total:,} of {total}"
        f"{_into(impact.calls, 'positive', 'negative', 'undecided')}."
    ]
    if impact.levels:
        lines.append(f"Its level would change for {impact.levels:,}.")
    return [
        *lines,
        f"Outcomes: {impact.outcomes.total:,} would change{_into(impact.outcomes, met, unmet, 'not known')}.",
        f"Similar clients: {counted(impact.patterns, 'assessment')} would be read differently.",
        f"Past clients who can vote: {_cases(impact.before)} now, and {_cases(impact.after)} afterwards.",
    ]


def _into(shift: Shift, *names: str) -> str:
    counts = zip((shift.positive, shift.negative, shift.unknown), names, strict=True)
    into = [f"all to {name}" if n == shift.total > 1 else f"{n:,} to {name}" for n, name in counts if n]
    return f" ({', '.join(into)})" if into else ""


def _cases(census: Census) -> str:
    return (
        f"{census.cases:,} (base rate {percent(census.positive / census.cases)})" if census.cases else "none"
    )


def _gathered(facts: _Facts) -> dict[str, str]:
    """Two conditions or scales may share a label."""
    found: dict[str, str] = {}
    for what, text in facts:
        found[what] = f"{found[what]} / {text}" if what in found else text
    return found


def _facts(instrument: Instrument, known: Container[str]) -> _Facts:
    """An item that is not among the `known` is only named."""
    outcome = instrument.outcome
    yield "Title", instrument.title
    for item in instrument.items:
        yield f"Item {item.id}", item.label
        if item.id in known:
            yield from _item_facts(item)
    yield from _rule_facts(instrument.protocol)
    for scale in instrument.all_scales:
        yield from _scale_facts(scale)
    yield "Outcome", outcome.label
    yield "Outcome, in short", f"{outcome_name(instrument)} / {outcome_name(instrument, False)}"
    yield "Outcome, codes", " / ".join(map(_listed, (outcome.positive, outcome.negative, outcome.unknown)))
    yield "Outcome, scale", instrument.scale.label if instrument.scale else ""
    yield "Columns", _listed(f"{part} is {name}" for part, name in instrument.columns.items())
    if window := outcome.follow_up:
        yield "Follow-up window", f"days {window.earliest} to {window.latest}, nearest {window.target}"
        yield "Least change that counts", str(window.least_change)
        yield "Discharges that are positive", _listed(window.positive_dispositions)
        yield "Discharges that are negative", _listed(window.negative_dispositions)


def _item_facts(item: Item) -> _Facts:
    yield (
        f"{item.id}, present when",
        _span(item.present_range) or _listed(c for c in item.codes if c in item.present),
    )
    yield f"{item.id}, name for present", item.present_label
    yield f"{item.id}, range", _span(item.range)
    for code, meaning in item.codes.items():
        yield f"{item.id}, code {code}", meaning
    yield f"{item.id}, codes for unanswered", _listed(item.missing)
    yield f"{item.id}, part of the similarity", "yes" if item.similarity else "no"
    yield f"{item.id}, skipped if", "; ".join(f"{other} is {_listed(c)}" for other, c in item.skip_if.items())
    yield f"{item.id}, section", item.section
    yield f"{item.id}, guidance", item.guidance
    yield f"{item.id}, look-back", item.look_back
    yield f"{item.id}, other headings", _listed(item.other_ids)


def _rule_facts(rule: Rule) -> _Facts:
    yield "Rule", rule.name
    yield "Rule is a reconstruction", "yes" if rule.reconstruction else "no"
    yield "Rule, vendor's column", rule.id
    yield "Rule, exclusions", _labels(rule.exclusions)
    yield "Rule, conditions", _labels(rule.conditions)
    for level in rule.levels:
        call = "positive" if level.positive else "negative"
        yield (
            "Rule, levels",
            f"{level.level} {level.label} ({call}): {_labels(level.conditions) or 'otherwise'}",
        )
    for condition in rule.walk():
        parts = [
            *(f"{item} present" for item in condition.of),
            *(f"{item} absent" for item in condition.of_absent),
            *(f"{item} is {_listed(codes)}" for item, codes in condition.codes.items()),
            *(f"{name} is {_span(span)}" for name, span in condition.ranges.items()),
            *(inner.label for inner in condition.conditions),
        ]
        yield (
            f"“{condition.label}”",
            parts[0] if len(parts) == 1 else f"{condition.at_least} of: {'; '.join(parts)}",
        )


def _scale_facts(scale: Scale) -> _Facts:
    steps = (f"{s.score} if {s.at_least} of {_listed(s.of)} reach {s.points}" for s in scale.steps)
    yield scale.label, " + ".join(" or ".join(term) for term in scale.terms) or "; ".join(steps)
    yield f"{scale.label}, points", _listed(f"{code} gives {n}" for code, n in sorted(scale.points.items()))
    yield f"{scale.label}, better when", scale.better
    yield f"{scale.label}, vendor's column", scale.id


def _labels(conditions: Iterable[Condition]) -> str:
    return "; ".join(condition.label for condition in conditions)


def _listed(texts: Iterable[str]) -> str:
    return ", ".join(texts)


def _span(span: tuple[float, float] | None) -> str:
    return f"{plain(span[0])} to {plain(span[1])}" if span else ""
