"""What a method reads of a client: each raw answer, the age and the score, as one of a few levels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bools, Coded, Floats, Ints
from core.instruments.answers import as_columns, split, unpack
from core.instruments.instrument import Instrument
from core.prediction.features import Features

Levels = NDArray[np.uint8]  # a row for each variable, and a column for each client

_MOST_CODES = 250
# A number is cut at these quantiles. The tails are cut finer, since risk often climbs there.
_QUANTILES = np.array([0, 0.002, *np.arange(1, 128) / 128, 0.998])


class Variable(Struct, frozen=True):
    """Its last level is a spare one: for a skipped item, an unknown number, or a code never met."""

    kind: Literal["code", "number", "present", "age", "score"]
    item: int = UNKNOWN  # its place among the instrument's predictors
    codes: tuple[str, ...] = ()
    starts: tuple[float, ...] = ()  # of a number's levels

    @property
    def spare(self) -> int:
        return 2 if self.kind == "present" else len(self.codes or self.starts)


@dataclass(frozen=True, eq=False)
class Reader:
    """Reads variables from clients, unpacking their answers once at most."""

    instrument: Instrument
    clients: Features
    source: "tuple[Reader, Ints | Bools | slice] | None" = None  # of which these clients are some rows

    def variables(self) -> list[Variable]:
        """One for each predictor, and for the age and the score if those vary."""
        found = []
        for bit, item in enumerate(self.instrument.predictors):
            if item.codes:
                found.append(Variable("code", bit, codes=tuple(item.codes)[:_MOST_CODES]))
            else:
                found.append(Variable("number", bit, starts=_starts(self._numbers(Variable("number", bit)))))
        others = (Variable(kind, starts=_starts(self._numbers(Variable(kind)))) for kind in ("age", "score"))
        return [*found, *(variable for variable in others if len(variable.starts) > 1)]

    def levels(self, variables: Sequence[Variable]) -> Levels:
        levels = np.empty((len(variables), len(self.clients)), np.uint8)
        for row, variable in zip(levels, variables, strict=True):
            if variable.kind == "present":
                row[:] = self.clients.present >> np.uint64(variable.item) & np.uint64(1)
            else:
                row[:] = self._levels(variable)
        return levels

    def by_known(self, variables: Sequence[Variable]) -> Iterator[tuple[Bools, Ints]]:
        """Each set of known variables, and the clients who have it. Those with no answer are left out."""
        clients = self.clients
        aged, scored = ~np.isnan(clients.age), clients.score != UNKNOWN
        order = np.lexsort((aged, scored, clients.answered))
        changes = [column[order][1:] != column[order][:-1] for column in (aged, scored, clients.answered)]
        for rows in np.split(order, np.flatnonzero(np.any(changes, axis=0)) + 1):
            if len(rows) and (answered := int(clients.answered[rows[0]])):
                others = {"age": aged[rows[0]], "score": scored[rows[0]]}
                known = [others[v.kind] if v.item == UNKNOWN else answered >> v.item & 1 for v in variables]
                yield np.array(known, bool), rows

    @cached_property
    def columns(self) -> list[Coded]:
        """One for each predictor."""
        if self.source:
            return [Coded(codes, rows[self.source[1]]) for codes, rows in self.source[0].columns]
        instrument = self.instrument
        answers = self.clients.answers
        one = len(answers) == 1  # as at a key press, where `unpack` would take longer than all the rest
        columns = (
            as_columns(instrument, split(instrument, answers[0])) if one else unpack(instrument, answers)
        )
        return [columns[instrument.position[item.id]] for item in instrument.predictors]

    @cached_property
    def _values(self) -> dict[int, Floats]:
        """Of each number's codes."""
        if self.source:
            return self.source[0]._values
        numbers = (bit for bit, item in enumerate(self.instrument.predictors) if item.range)
        return {bit: np.array([float(code or "nan") for code in self.columns[bit].codes]) for bit in numbers}

    def _levels(self, variable: Variable) -> Ints:
        if variable.kind == "code":
            codes, rows = self.columns[variable.item]
            place = {code: level for level, code in enumerate(variable.codes)}
            return np.array([place.get(code, variable.spare) for code in codes], np.uint8).take(rows)
        values, rows = self._numbers(variable)
        level = (np.searchsorted(variable.starts, values, "right") - 1).clip(0)
        return np.where(np.isnan(values), variable.spare, level).astype(np.uint8).take(rows)

    def _numbers(self, variable: Variable) -> tuple[Floats, Ints]:
        """Distinct values, of which NaN is unknown, and each client's place among them."""
        if variable.kind == "number":
            return self._values[variable.item], self.columns[variable.item].rows
        whole = np.nan_to_num(self.clients.age, nan=UNKNOWN) if variable.kind == "age" else self.clients.score
        rows = whole.astype(np.intp) + 1
        return np.array([np.nan, *range(rows.max(initial=0))]), rows


def even_sample(levels: Levels, outcome: Bools, most: int) -> Ints:
    """At most so many rows. Neither the choice nor its order depends on the order of the rows."""
    order = np.lexsort([*levels, outcome])
    count = min(most, len(order))
    return order[np.arange(count) * len(order) // count]


def _starts(numbers: tuple[Floats, Ints]) -> tuple[float, ...]:
    values, rows = numbers
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    below = np.bincount(rows, minlength=len(values))[order].cumsum()
    if not below.any():
        return ()
    return tuple(np.unique(values[order][np.searchsorted(below, _QUANTILES * below[-1], "right")]).tolist())
