"""The tables that set the methods beside each other, group by group."""

from collections.abc import Sequence
from dataclasses import replace

from app.text.evaluation.terms import (
    AUC,
    AUC_NOTE,
    CLIENTS,
    COUNTS,
    GROUPINGS,
    MEASURES,
    METHOD,
    did_well,
    group_cell,
    group_heading,
    group_name,
    label,
    measure,
    method_cell,
    outcome,
    record,
)
from app.text.instruments.names import reconstruction_note
from app.text.table import COUNT, HUNDREDTHS, P_VALUE, Heading, Mark, ResultTable, Value
from core.evaluation.groups import Grouping
from core.evaluation.run import Run
from core.evaluation.tables import FEWEST, GroupResult
from core.evaluation.verdicts import clearly_better, more_informative, rival, skilled
from core.prediction.methods.paper import CAP
from core.stats.paired import PairedTests

TOO_SMALL = Mark("Too small to say", "muted")
RATIOS_NOTE = (
    "A positive call multiplies the odds of the outcome by DLR+, and a negative call by DLR−. A method is"
    " more informative when its DLR+ is higher and its DLR− lower, and uninformative unless DLR+ is above 1"
    f" and DLR− below 1. A group with fewer than {FEWEST} clients of either outcome is too small to say."
)
_BEYOND_CHANCE = (
    "One method is better beyond chance when both ratios of likelihood ratios favour it and neither 95%"
    " interval includes 1."
)
SKILL = Heading("Better than chance", "better_than_chance")
_BETTER = Heading("Better beyond chance", "better_beyond_chance")


def rates_note(run: Run) -> str:
    return (
        f"FN is the share of those who {did_well(run)} who were called negative. FP is the share of the rest"
        " who were called positive. Lower is better. In brackets, 95% intervals."
    )


def results(run: Run, grouping: Grouping) -> ResultTable:
    """A row for each group and method: what the command prints."""
    rows = [
        [group_cell(row), method_cell(run, method), *record(row.confusion(method)), row.auc.get(method)]
        for row in (*run.tables[grouping], run.pooled)
        for method in row.methods
    ]
    headings = [group_heading(grouping), METHOD, *COUNTS, *MEASURES, AUC]
    return ResultTable(
        f"By {GROUPINGS[grouping].lower()}", headings, rows, f"{rates_note(run)} {RATIOS_NOTE} {AUC_NOTE}"
    )


def rates_and_ratios(run: Run, grouping: Grouping, methods: tuple[str, str]) -> ResultTable:
    """For the screen, which is wide enough for both."""
    title = "Error rates and likelihood ratios, with 95% intervals"
    note = f"{RATIOS_NOTE} {AUC_NOTE}"
    if CAP.name in methods and run.instrument.protocol.reconstruction:
        note += f"\n*{reconstruction_note(run.instrument)}"
    table = _side_by_side(run, grouping, methods, [*MEASURES, AUC], title, note, starred=True)
    return _with_verdicts(table, run, grouping, *methods, starred=True)


def rates(run: Run, grouping: Grouping, methods: tuple[str, str]) -> ResultTable:
    title = f"False positives and false negatives by {GROUPINGS[grouping].lower()}"
    note = rates_note(run) if grouping == "region" else ""
    return _side_by_side(run, grouping, methods, MEASURES[:2], title, note)


def ratios(run: Run, grouping: Grouping, methods: tuple[str, str]) -> ResultTable:
    title = f"Likelihood ratios by {GROUPINGS[grouping].lower()}"
    note = RATIOS_NOTE if grouping == "region" else ""
    return _with_verdicts(
        _side_by_side(run, grouping, methods, MEASURES[2:], title, note), run, grouping, *methods
    )


def one_method(run: Run, method: str) -> ResultTable:
    title, note = f"{label(run, method)}, by region", AUC_NOTE if method in run.pooled.auc else ""
    return _side_by_side(run, "region", [method], [*MEASURES, AUC], title, note)


def columns_of(run: Run, methods: Sequence[str], measures: Sequence[Heading]) -> list[tuple[Heading, str]]:
    """As the paper's Tables 3 and 4: under each measure, a column for each method that has it."""
    return [(h, m) for h in measures for m in methods if h is not AUC or m in run.pooled.auc]


def verdict(
    run: Run, row: GroupResult, first: str, second: str, *, starred: bool = False
) -> tuple[Mark, ...]:
    if row.too_small:
        return (TOO_SMALL,)
    better = more_informative(run, row, first, second)
    useless = [method for method in (first, second) if not row.confusion(method).informative]
    if len(useless) == 2:
        return (Mark("Both uninformative", "warn"),)
    marks = [Mark(f"{label(run, better, starred=starred)} more informative")] if better else []
    marks += [Mark(f"{label(run, method, starred=starred)} uninformative", "warn") for method in useless]
    return tuple(marks) or (
        Mark("Could be chance" if row.more_informative(first, second) else "Neither more informative"),
    )


def skill(run: Run, method: str) -> tuple[Mark]:
    """By the stricter test, to stand beside an interval that could be taken for one."""
    return (Mark("Yes") if skilled(run, method) else Mark("Not shown", "warn"),)


def paired(run: Run, grouping: Grouping, first: str, second: str) -> ResultTable:
    one, other = label(run, first), label(run, second)
    rows: list[list[Value]] = []
    for row in run.rows_by(grouping):
        positive, negative = row.joint(first, second)
        tests = PairedTests.of(positive, negative)
        rows.append(
            [
                group_name(row),
                *(positive.first_only, positive.second_only, tests.p_among_positive),
                *(negative.first_only, negative.second_only, tests.p_among_negative),
                *(tests.dlr_pos_ratio, tests.dlr_neg_ratio),
                _beyond_chance(run, row, first, second),
            ]
        )
    headings = [group_heading(grouping)]
    for among, key in ((outcome(run), "positive"), (outcome(run, False), "negative")):
        headings += [
            Heading(f"only {one}", f"{key}_only_{first}", COUNT, group=among),
            Heading(f"only {other}", f"{key}_only_{second}", COUNT, group=among),
            Heading("p", f"{key}_p", P_VALUE, group=among),
        ]
    headings += [
        Heading("DLR+", "dlr_pos_ratio", HUNDREDTHS, interval=True, group=f"{other} ÷ {one}"),
        Heading("DLR−", "dlr_neg_ratio", HUNDREDTHS, interval=True, group=f"{other} ÷ {one}"),
        _BETTER,
    ]
    note = (
        "The counts are clients whom only one method called positive, and p is the exact McNemar test of"
        f" the two before it. {_BEYOND_CHANCE}"
    )
    return ResultTable(f"Paired tests of {one} against {other}", headings, rows, note, total=True)


def paired_with_rival(run: Run, method: str) -> ResultTable | None:
    return paired(run, "region", rival(run, method), method) if method in run.settings.methods else None


def against_rivals(run: Run) -> ResultTable:
    """The paired tests behind what the findings say of the other methods."""
    rows: list[list[Value]] = []
    for method in run.settings.others:
        against = rival(run, method)
        tests = PairedTests.of(*run.pooled.joint(against, method))
        better = _beyond_chance(run, run.pooled, against, method)
        rows.append(
            [label(run, method), label(run, against), tests.dlr_pos_ratio, tests.dlr_neg_ratio, better]
        )
    headings = [
        METHOD,
        Heading("Against", "against"),
        Heading("Ratio of DLR+", "dlr_pos_ratio", HUNDREDTHS, interval=True),
        Heading("Ratio of DLR−", "dlr_neg_ratio", HUNDREDTHS, interval=True),
        _BETTER,
    ]
    return ResultTable("Paired tests of the other methods", headings, rows, _BEYOND_CHANCE)


def all_methods(run: Run) -> ResultTable:
    rows: list[list[Value]] = [
        [
            label(run, m),
            *(measure(h, run.pooled.confusion(m)) for h in MEASURES),
            run.pooled.auc.get(m),
            skill(run, m),
        ]
        for m in run.settings.methods
    ]
    note = f"On all held-out clients, with 95% intervals. A rule has no estimate, and so no AUC. {AUC_NOTE}"
    return ResultTable("Each method overall", [METHOD, *MEASURES, AUC, SKILL], rows, note)


def _side_by_side(
    run: Run,
    grouping: Grouping,
    methods: Sequence[str],
    measures: Sequence[Heading],
    title: str,
    note: str,
    *,
    starred: bool = False,
) -> ResultTable:
    columns = columns_of(run, methods, measures)
    headings = [
        replace(h, group=h.title, title=label(run, m, starred=starred), key=f"{m}_{h.key}")
        if len(methods) > 1
        else h
        for h, m in columns
    ]
    rows: list[list[Value]] = [
        [
            group_name(row),
            row.clients,
            *(row.auc.get(m) if h is AUC else measure(h, row.confusion(m)) for h, m in columns),
        ]
        for row in run.rows_by(grouping)
    ]
    return ResultTable(title, [group_heading(grouping), CLIENTS, *headings], rows, note, total=True)


def _with_verdicts(
    table: ResultTable, run: Run, grouping: Grouping, first: str, second: str, *, starred: bool = False
) -> ResultTable:
    marks = (verdict(run, row, first, second, starred=starred) for row in run.rows_by(grouping))
    rows = [[*row, mark] for row, mark in zip(table.rows, marks, strict=True)]
    return replace(table, headings=[*table.headings, Heading("Verdict", "verdict")], rows=rows)


def _beyond_chance(run: Run, row: GroupResult, first: str, second: str) -> tuple[Mark]:
    better = clearly_better(run, row, first, second)
    return (TOO_SMALL if row.too_small else Mark(label(run, better) if better else "Neither"),)
