"""An account of every client: whose outcome each line of the rule decided, and who was left out."""

from collections.abc import Iterator

from app.text.evaluation.terms import AUC, AUC_NOTE, CLIENTS, MEASURES, METHOD, label, measure, name
from app.text.outcomes import LEFT_OUT, rule_lines
from app.text.table import PERCENT, Heading, ResultTable, Value
from core.evaluation.run import Run
from core.evaluation.tables import GroupResult
from core.numbers import counted, decimal, percent
from core.prediction.methods.paper import KNN
from core.records.cases import LeftOut
from core.records.outcomes import POSITIVE_LINES, Line

_SHARE = Heading("Share", "share", PERCENT)


def account(run: Run) -> ResultTable | None:
    if run.hides_census:
        return None
    census, lines = run.census, rule_lines(run.instrument)
    rows: list[tuple[str, str, int]] = [("All clients who were ever assessed", "", census.clients)]
    if given := census.decided.get(Line.GIVEN):
        positive = census.positive - sum(census.decided.get(line, 0) for line in POSITIVE_LINES)
        rows += [("Given outright", "Positive", positive), ("Given outright", "Negative", given - positive)]
    if census.cases > (given or 0) and census.decided:
        rows += [
            (
                f"{line.value}. {text}",
                "Positive" if line in POSITIVE_LINES else "Negative",
                census.decided[line],
            )
            for line, text in lines.items()
        ]
    elif not census.decided:
        rows.append(("Decided by an earlier version's rule", "Known", census.cases))
    rows += [(LEFT_OUT[why].capitalize(), "Left out", count) for why, count in census.left_out.items()]
    headings = [Heading("What happened", "reason"), Heading("Outcome", "outcome"), CLIENTS, _SHARE]
    note = (
        "Each client counts once, by their baseline. Of the numbered lines, the first that applies decides."
    )
    values: list[list[Value]] = [[*row, row[2] / census.clients] for row in rows]
    return ResultTable("An account of every client", headings, values, note, total=True)


def base_rate_bounds(run: Run) -> ResultTable | None:
    if run.hides_census:
        return None
    census = run.census
    low, high = map(float, census.bounds)
    headings = [
        Heading("Known outcomes", "known", CLIENTS.style),
        Heading("Base rate", "base_rate", PERCENT),
        Heading("Unknown outcomes", "unknown", CLIENTS.style),
        Heading("If all were negative", "lowest", PERCENT),
        Heading("If all were positive", "highest", PERCENT),
    ]
    row = [census.cases, census.positive / census.cases, census.left_out.get(LeftOut.UNKNOWN, 0), low, high]
    note = "Clients whose follow-up window is still open are in neither count."
    return ResultTable("How far the unknown outcomes could move the base rate", headings, [row], note)


def unknown_said(run: Run) -> Iterator[str]:
    census = run.census
    if (unknown := census.left_out.get(LeftOut.UNKNOWN)) and not run.hides_census:
        low, high = map(percent, census.bounds)
        yield (
            f"The outcome of {counted(unknown, 'client')} is not known. With them, the base rate of"
            f" {percent(census.positive / census.cases)} could be anywhere from {low} to {high}."
        )
    if wrong := census.left_out.get(LeftOut.IMPOSSIBLE):
        yield (
            f"A record dated before a birth or after a death keeps out {counted(wrong, 'client')}. They are"
            " listed for correction under Caseload."
        )


def records_end(run: Run) -> str:
    """Empty where every outcome was given outright."""
    if run.census.until is None:
        return ""
    first, last = run.census.until
    return str(last) if first == last else f"{first} to {last}, by each client's own extract or visits"


def with_and_without(run: Run) -> ResultTable | None:
    if not (groups := _by_room(run)):
        return None
    rows: list[list[Value]] = [
        [
            who,
            label(run, method),
            row.clients,
            row.positives / row.clients,
            *(measure(heading, row.confusion(method)) for heading in MEASURES),
            row.auc.get(method),
        ]
        for who, row in (("With them", run.pooled), ("Without them", groups[0]))
        for method in row.methods
    ]
    headings = [
        Heading("Those at best", "at_best"),
        METHOD,
        CLIENTS,
        Heading("Base rate", "base_rate", PERCENT),
    ]
    note = "The same held-out predictions, counted with and without those whose score was already the best."
    return ResultTable(
        "With and without those with nothing to regain",
        [*headings, *MEASURES, AUC],
        rows,
        f"{note} {AUC_NOTE}",
    )


def room_said(run: Run) -> Iterator[str]:
    if not (groups := _by_room(run)) or run.instrument.scale is None:
        return
    room, best = groups
    yield (
        f"Of those tested, {best.clients:,} ({percent(best.clients / run.pooled.clients, 0)}) began with the"
        f" best {run.instrument.scale.label} there is, and so could not improve."
    )
    if best.positives:
        yield f"Yet {percent(best.positives / best.clients, 0)} of them count as positive on other grounds."
    every, rest = run.pooled.auc.get(KNN.name), room.auc.get(KNN.name)
    if every and rest and every.value is not None and rest.value is not None:
        yield (
            f"The AUC of {name(run, KNN.name)} is {decimal(every.value, 2)} with them, and"
            f" {decimal(rest.value, 2)} without. The second is the guide for those who could improve."
        )


def _by_room(run: Run) -> tuple[GroupResult, GroupResult] | None:
    """None unless there are both kinds of client, and a report has not folded them together."""
    rows = run.tables.get("room", ())
    return (rows[0], rows[1]) if len(rows) == 2 else None
