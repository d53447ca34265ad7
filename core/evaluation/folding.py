"""A run that may be passed on: no group in it, nor what is left of one by subtraction, is of a few people."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from core.errors import UserError
from core.evaluation.groups import NOT_RECORDED, ORDERED, Grouping
from core.evaluation.intake import Intake, Mix
from core.evaluation.run import Run
from core.evaluation.tables import GroupResult
from core.prediction.methods.learned import Learned, Regression
from core.prediction.points.model import Term
from core.prediction.points.search import Nearness
from core.stats.small_groups import SMALLEST, fold_groups

Group = TypeVar("Group", GroupResult, Mix)
# Names groups that are shown together, from the names of the large ones and the number of small ones.
Naming = Callable[[list[str], int], str]


def folded(run: Run, naming: Naming) -> Run:
    if run.pooled.clients < SMALLEST:
        raise UserError(f"A report on fewer than {SMALLEST} clients would give them away.")
    # A run that was kept without a plan is folded by its groups' sizes alone.
    hosts = {
        grouping: run.hosts.get(grouping)
        or fold_groups([r.clients for r in rows], ordered=grouping in ORDERED).tolist()
        for grouping, rows in run.tables.items()
    }
    tables = {
        grouping: _fold(rows, hosts[grouping], naming, grouping) for grouping, rows in run.tables.items()
    }
    tables["region"] = _without_few_forecasts(tables["region"])
    # The few who vote but are not tested are in every training set and threshold, and in no row.
    few_untested = 0 < run.undecided < SMALLEST and not run.earlier
    # A training set is everyone but one region, so its size and base rate would tell that region's.
    hidden = {row.label for row in run.tables["region"]} - {row.label for row in tables["region"]}
    return replace(
        run,
        folded=True,
        tables=tables,
        trained=tuple(each for each in run.trained if each.label not in hidden and not few_untested),
        thresholds={} if few_untested and not run.settings.capacity else run.thresholds,
        k_curves=tuple(each for each in run.k_curves if each.label not in hidden),
        samples=tuple(
            (*_fold(rows, hosts["region"], naming, "region"), pooled) for *rows, pooled in run.samples
        ),
        intake={
            by: Intake(_fold(each.groups, each.hosts, naming, by), ()) for by, each in run.intake.items()
        },
        learned={method: _without_rare_answers(each) for method, each in run.learned.items()},
        practice=run.practice and run.practice.without_small_groups(),
    )


def _without_few_forecasts(regions: Sequence[GroupResult]) -> tuple[GroupResult, ...]:
    """A region that is large enough may still have had only a few clients reassessed."""
    sizes = [min((each.clients for each in row.forecasts.values()), default=0) for row in regions]
    had = [row for row, size in zip(regions, sizes, strict=True) if size]
    hosts = fold_groups([size for size in sizes if size]).tolist() if had else []
    hidden = [row for row, host in zip(had, hosts, strict=True) if hosts.count(host) > 1]
    return tuple(replace(row, forecasts={}) if row in hidden else row for row in regions)


def _without_rare_answers(learned: Learned) -> Learned:
    """What an answer counts for leans towards the outcome of the few who gave it."""
    if not isinstance(learned, Nearness | Regression):
        return learned

    def common(term: Term) -> Term:
        sizes = tuple(size if size >= SMALLEST else 0 for size in term.sizes)
        if term.sizes and not any(sizes):
            return Term(term.variable, (0,) * len(sizes))
        return replace(term, sizes=sizes)

    return replace(learned, points=replace(learned.points, terms=tuple(map(common, learned.points.terms))))


def _fold(groups: Sequence[Group], hosts: Iterable[int], naming: Naming, by: Grouping) -> tuple[Group, ...]:
    parts: dict[int, list[Group]] = {}
    for host, group in zip(hosts, groups, strict=True):
        parts.setdefault(host, []).append(group)

    def one(part: list[Group]) -> Group:
        first, last = part[0], part[-1]
        if first is last:
            return first
        if by == "year" and last.label != NOT_RECORDED:
            return first.together(f"{first.label}–{last.label}", part)
        large = [group.label for group in part if group.clients >= SMALLEST]
        return first.together(naming(large, len(part) - len(large)), part)

    return tuple(map(one, parts.values()))
