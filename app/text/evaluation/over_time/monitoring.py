"""Observed against expected, case mix, and a reference that no longer fits."""

from collections.abc import Iterator

from app.text.evaluation.terms import (
    CLIENTS,
    GROUPINGS,
    METHOD,
    OfInstrument,
    did_well,
    group_cell,
    group_heading,
    group_in_words,
    group_name,
    label,
    method_cell,
    name,
    share,
)
from app.text.phrases import listed
from app.text.table import COUNT, HUNDREDTHS, PERCENT, TENTHS, Heading, Mark, Named, ResultTable, Value
from core.evaluation.groups import NOT_RECORDED, Grouping
from core.evaluation.intake import Mix
from core.evaluation.monitoring import (
    Drift,
    common_gap,
    dated,
    gap,
    intake_years,
    observed_over_expected,
    odd_item,
    unexpected,
    unusual_mix,
)
from core.evaluation.run import Run
from core.evaluation.tables import POOLED, GroupResult
from core.numbers import percent
from core.prediction.methods import DEFAULT_METHODS
from core.prediction.methods.paper import KNN
from core.prediction.reference import Reference
from core.stats.intervals import proportion

_MOST_NAMED = 4
_PLAIN_GAP = 0.01
_RATIO = Heading("Observed ÷ expected", "ratio", HUNDREDTHS, interval=True)
_FLAGGED = (
    "Allowing for any gap that all clients show, a group is marked if it lies outside the 99.8% limits and"
    " its odds differ by 30% or more."
)
MEND, LATER = "Evaluate them", "Not now"


def observed_expected(run: Run) -> ResultTable | None:
    """Every grouping and method, for a file."""
    groupings = [(by, GROUPINGS[by], groups) for by, groups in run.tables.items()]
    rows: list[list[Value]] = [
        [
            Named(heading, grouping),
            group_cell(row),
            method_cell(run, method),
            row.clients,
            row.positives,
            expected,
            observed_over_expected(row, method),
        ]
        for grouping, heading, groups in (*groupings, (POOLED, "Everyone", (run.pooled,)))
        for row in groups
        for method, expected in row.expected.items()
    ]
    headings = [Heading("Grouping", "grouping"), Heading("Group", "group"), METHOD, *_counts(), _RATIO]
    return ResultTable("Observed against expected", headings, rows, _expected_note(run)) if rows else None


def against_expected(run: Run, grouping: Grouping) -> ResultTable | None:
    """One grouping by KNN's estimates, for a reader."""
    if len(run.tables.get(grouping, ())) < 2:
        return None
    odd = unexpected(run, grouping, KNN.name)
    rows: list[list[Value]] = [
        [
            *(group_name(row), row.clients, row.positives, row.expected[KNN.name]),
            *(proportion(row.positives, row.clients), row.expected[KNN.name] / row.clients),
            observed_over_expected(row, KNN.name),
            (Mark("Above expected" if _above(run, grouping, row) else "Below expected", "warn"),)
            if row in odd
            else "",
        ]
        for row in run.rows_by(grouping)
    ]
    headings = [
        group_heading(grouping),
        *_counts(),
        Heading("Observed rate", "observed_rate", PERCENT, interval=True),
        Heading("Expected rate", "expected_rate", PERCENT),
        _RATIO,
        Heading("Signal", "signal"),
    ]
    title = f"Observed against expected, by {GROUPINGS[grouping].lower()}"
    note = f"{_expected_note(run)} {_FLAGGED}" if grouping in ("year", "region") else ""
    return ResultTable(title, headings, rows, note, total=True)


def trend(run: Run) -> Iterator[str]:
    years = dated(run.tables.get("year", ()))
    if not run.pooled.expected:
        return
    if run.settings.test_from:
        yield f"From {run.settings.test_from} on, {_observed(run, run.pooled)} from earlier clients."
    if len(years) < 2:
        return
    first, last = years[0], years[-1]
    yield (
        f"The share who {did_well(run)} was {share(first.positives, first.clients)} in {first.label} and"
        f" {share(last.positives, last.clients)} in {last.label}."
    )
    odd = [row for row in unexpected(run, "year", KNN.name) if row in years]
    if biased := _bias(run):
        yield biased
    if not odd and biased:
        yield "That gap has held steady: no year departed clearly from it."
    elif not odd:
        yield "No year departed clearly from what the estimates expected."
    elif last in odd:
        yield f"The estimates no longer fit: in {last.label}, {_observed(run, last)}."
    else:
        yield f"The estimates did not fit in {_listed(odd)}, but the latest year is within their limits."


def outliers(run: Run, *groupings: Grouping) -> Iterator[str]:
    """Of these groupings, or else of all but the years."""
    tried = [by for by in groupings or run.tables if by not in ("year", "room") and len(run.tables[by]) > 1]
    if not run.pooled.expected or not tried:
        return
    found = {by: rows for by in tried if (rows := unexpected(run, by, KNN.name))}
    for by, rows in found.items():
        worst = max(rows, key=lambda row: abs(gap(row, KNN.name) - common_gap(run, by, KNN.name)))
        yield (
            f"By {GROUPINGS[by].lower()}, outcomes departed from what was expected in {len(rows)} of"
            f" {len(run.tables[by])} groups, most in {group_in_words(by, worst)}: {_observed(run, worst)}."
        )
    if rest := [GROUPINGS[by].lower() for by in tried if by not in found]:
        yield f"No group departed clearly from what was expected by {listed(rest, 'or')}."


def case_mix(run: Run, grouping: Grouping) -> ResultTable | None:
    if grouping not in run.intake:
        return None
    groups = run.intake[grouping].groups
    everyone = Mix.together(POOLED, groups)
    odd = [group for method in DEFAULT_METHODS for group in unusual_mix(groups, method)]
    rows: list[list[Value]] = []
    for group in (everyone, *groups):
        item = odd_item(group, everyone)
        rows.append(
            [
                *(group_name(group), group.clients, group.expected / group.clients),
                *(proportion(group.called[method], group.clients) for method in DEFAULT_METHODS),
                *(
                    (run.instrument.predictors[item.place].label, item.theirs, item.others)
                    if item
                    else [None] * 3
                ),
                (Mark("Unusual", "warn"),) if group in odd or item else "",
            ]
        )
    headings = [
        group_heading(grouping),
        CLIENTS,
        Heading("Mean estimate", "mean_estimate", PERCENT),
        *(Heading(label(run, m), f"{m}_called", PERCENT, True, "Called positive") for m in DEFAULT_METHODS),
        Heading("Item", "item", group="An item that stands out"),
        Heading("Present", "item_share", PERCENT, group="An item that stands out"),
        Heading("In the rest", "item_share_of_rest", PERCENT, group="An item that stands out"),
        Heading("Signal", "signal"),
    ]
    note = "Each client's first complete assessment, whether or not its outcome is known yet."
    return ResultTable(f"Case mix by {GROUPINGS[grouping].lower()}", headings, rows, note, total=True)


def mix_said(run: Run) -> Iterator[str]:
    yield from new_clients(run)
    yield from _assessors(run)


def new_clients(run: Run) -> Iterator[str]:
    years = intake_years(run)
    if len(years) > 1:
        last, before = years[-1], Mix.together("", years[:-1])
        yield (
            f"In {last.label}, KNN called {share(last.called[KNN.name], last.clients)} of new clients"
            f" positive, against {share(before.called[KNN.name], before.clients)} before."
        )
        if last in unusual_mix(years, KNN.name):
            yield "That is more than chance: the clients have changed, or the way in which they are assessed."


def _assessors(run: Run) -> Iterator[str]:
    if "assessor" in run.intake and len(run.intake["assessor"].groups) > 1:
        odd = list(_odd_assessors(run))
        yield from odd[:_MOST_NAMED] or ["No assessor's answers stood out from the others'."]
        if odd[_MOST_NAMED:]:
            yield f"The table of case mix marks {len(odd) - _MOST_NAMED} more."
        if odd:
            yield "An assessor may code differently, or may see different clients."


def drift_said(reference: Reference, drift: Drift) -> str:
    since = f"the clients assessed since {drift.start}" if drift.start else "all of today's clients"
    return (
        f"Reference {reference.number} no longer fits: of those assessed from {drift.first} to {drift.last},"
        f" {percent(drift.observed, 0)} {did_well(reference)}, where it expects {percent(drift.expected, 0)}."
        f" To mend it, evaluate {since}, and publish that run."
    )


def outdated_said(reference: Reference, outdated: int, *, sampled: bool) -> str:
    count = f"about {outdated:,}" if sampled else f"{outdated:,}"
    return (
        f"Of the {len(reference.cases):,} clients in reference {reference.number}, {count} would now"
        " have another outcome, or no vote. Evaluate, and publish afresh."
    )


def _odd_assessors(run: Run) -> Iterator[str]:
    groups = run.intake["assessor"].groups
    everyone = Mix.together(POOLED, groups)
    unusual = {method: unusual_mix(groups, method) for method in DEFAULT_METHODS}
    for group in (group for group in groups if group.label != NOT_RECORDED):
        if item := odd_item(group, everyone):
            yield (
                f"{group.label} had “{run.instrument.predictors[item.place].label}” present in"
                f" {percent(item.theirs, 0)} of clients, and the others in {percent(item.others, 0)}."
            )
        elif method := next((method for method in unusual if group in unusual[method]), None):
            yield (
                f"Of the clients of {group.label}, {name(run, method)} called"
                f" {share(group.called[method], group.clients)} positive, against"
                f" {share(everyone.called[method], everyone.clients)} of all."
            )


def _bias(run: Run) -> str:
    """The gap that all years share, which their limits allow for. Empty unless it is plain to see."""
    ratio, common = observed_over_expected(run.pooled, KNN.name), common_gap(run, "year", KNN.name)
    if abs(common) < _PLAIN_GAP or (ratio.low or 0) <= 1 <= (ratio.high or 1):
        return ""
    if common > 0:
        return f"Over all years together the estimates ran low: {_observed(run, run.pooled)}."
    return f"Over all years together the estimates ran high: {_observed(run, run.pooled)}."


def _above(run: Run, grouping: Grouping, row: GroupResult) -> bool:
    return gap(row, KNN.name) > common_gap(run, grouping, KNN.name)


def _observed(subject: OfInstrument, row: GroupResult) -> str:
    observed, expected = share(row.positives, row.clients), share(row.expected[KNN.name], row.clients)
    return f"{observed} {did_well(subject)} where KNN expected {expected}"


def _counts() -> list[Heading]:
    return [CLIENTS, Heading("Observed", "observed", COUNT), Heading("Expected", "expected", TENTHS)]


def _expected_note(run: Run) -> str:
    return f"Observed is the clients who {did_well(run)}, and expected the sum of their held-out estimates."


def _listed(rows: list[GroupResult]) -> str:
    return listed([row.label for row in rows]) if len(rows) <= _MOST_NAMED else f"{len(rows)} earlier years"
