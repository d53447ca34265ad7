"""The tables that set the methods beside each other, group by group."""

from collections.abc import Sequence
from dataclasses import replace

from core.evaluation.exhibit import (
    AUC,
    CLIENTS,
    COUNTS,
    MEASURES,
    METHOD,
    Heading,
    ResultTable,
    Value,
    measure,
    p_value,
    record,
)
from core.evaluation.groups import GROUPINGS, Grouping
from core.evaluation.run import Run
from core.evaluation.tables import FEWEST, Row
from core.numbers import decimal
from core.prediction.methods.paper import CAP, KNN
from core.stats.paired import PairedTests

TOO_SMALL = "Too small to say"
UNINFORMATIVE = "uninformative"
RATES_NOTE = (
    "FP is the share of those who did not do well who were called positive. FN is the share of those who"
    " did well who were called negative. Lower is better. In brackets, 95% intervals."
)
RATIOS_NOTE = (
    "A positive call multiplies the odds of doing well by DLR+, and a negative call by DLR−. A method is"
    " more informative when its DLR+ is higher and its DLR− lower, and uninformative unless DLR+ is above 1"
    f" and DLR− below 1. A group with fewer than {FEWEST} clients of either outcome is too small to say."
)
_BEYOND_CHANCE = (
    "One method is better beyond chance when both ratios of likelihood ratios favour it and neither 95%"
    " interval includes 1."
)


def rows_by(run: Run, grouping: Grouping) -> list[Row]:
    """The pooled row first, where a reader looks first."""
    return [run.pooled, *run.tables[grouping]]


def row_name(run: Run, row: Row) -> str:
    return "All clients" if row is run.pooled else row.label


def results(run: Run, grouping: Grouping) -> ResultTable:
    """A row for each group and method: what the command prints."""
    rows = [
        [row.label, method, *record(row.confusion(method)), row.auc.get(method)]
        for row in (*run.tables[grouping], run.pooled)
        for method in row.methods
    ]
    headings = [_group(grouping), METHOD, *COUNTS, *MEASURES, AUC]
    return ResultTable(f"By {GROUPINGS[grouping].lower()}", headings, rows, f"{RATES_NOTE} {RATIOS_NOTE}")


def side_by_side(
    run: Run,
    grouping: Grouping,
    methods: Sequence[str],
    measures: Sequence[Heading],
    title: str,
    note: str = "",
) -> ResultTable:
    """As the paper's Tables 3 and 4: under each measure, a column for each method."""
    columns = [(h, m) for h in measures for m in methods if h is not AUC or m in run.pooled.auc]
    headings = [
        replace(h, title=f"{h.title}\n{run.label(m)}", key=f"{m}_{h.key}") if len(methods) > 1 else h
        for h, m in columns
    ]
    rows: list[list[Value]] = [
        [
            row_name(run, row),
            row.clients,
            *(row.auc[m] if h is AUC else measure(h, row.confusion(m)) for h, m in columns),
        ]
        for row in rows_by(run, grouping)
    ]
    return ResultTable(title, [_group(grouping), CLIENTS, *headings], rows, note)


def with_verdicts(table: ResultTable, run: Run, grouping: Grouping, first: str, second: str) -> ResultTable:
    marks = ("; ".join(verdict(run, row, first, second)) for row in rows_by(run, grouping))
    rows = [[*row, mark] for row, mark in zip(table.rows, marks, strict=True)]
    return replace(table, headings=[*table.headings, Heading("Verdict", "verdict")], rows=rows)


def verdict(run: Run, row: Row, first: str, second: str) -> list[str]:
    if row.too_small:
        return [TOO_SMALL]
    better = row.more_informative(first, second)
    useless = [method for method in (first, second) if not row.confusion(method).informative]
    if len(useless) == 2:
        return [f"Both {UNINFORMATIVE}"]
    marks = [f"{run.label(better)} more informative"] if better else []
    return marks + [f"{run.label(method)} {UNINFORMATIVE}" for method in useless] or [
        "Neither more informative"
    ]


def paired(run: Run, grouping: Grouping, first: str, second: str) -> ResultTable:
    one, other = run.label(first), run.label(second)
    rows: list[list[Value]] = []
    for row in rows_by(run, grouping):
        positive, negative = row.joint(first, second)
        tests = PairedTests.of(positive, negative)
        rows.append(
            [
                row_name(run, row),
                *(positive.first_only, positive.second_only, tests.p_among_positive),
                *(negative.first_only, negative.second_only, tests.p_among_negative),
                *(tests.dlr_pos_ratio, tests.dlr_neg_ratio),
                _beyond_chance(run, row, first, second),
            ]
        )
    headings = [_group(grouping)]
    for among, key in (("Did well", "positive"), ("Did not do well", "negative")):
        headings += [
            replace(CLIENTS, title=f"{among}\nonly {one}", key=f"{key}_only_{first}"),
            replace(CLIENTS, title=f"{among}\nonly {other}", key=f"{key}_only_{second}"),
            Heading(f"{among}\np", f"{key}_p", p_value),
        ]
    headings += [
        Heading(f"{other} ÷ {one}\nDLR+", "dlr_pos_ratio", decimal, interval=True),
        Heading(f"{other} ÷ {one}\nDLR−", "dlr_neg_ratio", decimal, interval=True),
        Heading("Better beyond\nchance", "better_beyond_chance"),
    ]
    note = (
        "The counts are clients whom only one method called positive, and p is the exact McNemar test of"
        f" the two before it. {_BEYOND_CHANCE}"
    )
    return ResultTable(f"Paired tests of {one} against {other}", headings, rows, note)


def clearly_better(row: Row, first: str, second: str) -> str | None:
    """The more informative method, if the paired intervals bear it out."""
    better = row.more_informative(first, second)
    clear = better and row.confusion(better).informative and PairedTests.of(*row.joint(first, second)).clear
    return better if clear else None


def rival(run: Run, method: str) -> str:
    """What a method is judged against: another estimate against KNN, and KNN or a rule against the CAP."""
    return KNN.name if method in run.pooled.auc and method != KNN.name else CAP.name


def against_rivals(run: Run) -> ResultTable:
    """The paired tests behind what the findings say of the other methods."""
    rows: list[list[Value]] = []
    for method in run.settings.others:
        against = rival(run, method)
        tests = PairedTests.of(*run.pooled.joint(against, method))
        better = _beyond_chance(run, run.pooled, against, method)
        rows.append([run.label(method), run.label(against), tests.dlr_pos_ratio, tests.dlr_neg_ratio, better])
    headings = [
        METHOD,
        Heading("Against", "against"),
        Heading("Ratio of DLR+", "dlr_pos_ratio", decimal, interval=True),
        Heading("Ratio of DLR−", "dlr_neg_ratio", decimal, interval=True),
        Heading("Better beyond chance", "better_beyond_chance"),
    ]
    return ResultTable("Paired tests of the other methods", headings, rows, _BEYOND_CHANCE)


def all_methods(run: Run) -> ResultTable:
    rows: list[list[Value]] = [
        [
            run.label(method),
            *(measure(h, run.pooled.confusion(method)) for h in MEASURES),
            run.pooled.auc.get(method),
        ]
        for method in run.settings.methods
    ]
    note = "On all held-out clients, with 95% intervals. A rule gives no estimate, and so has no AUC."
    return ResultTable("Each method overall", [METHOD, *MEASURES, AUC], rows, note)


def _beyond_chance(run: Run, row: Row, first: str, second: str) -> str:
    better = clearly_better(row, first, second)
    return TOO_SMALL if row.too_small else run.label(better) if better else "Neither"


def _group(grouping: Grouping) -> Heading:
    return Heading(GROUPINGS[grouping], grouping)
