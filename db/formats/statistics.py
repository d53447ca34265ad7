"""Counts and estimates, as results, runs, references and saved calculations all hold them."""

from db.formats.stored import Stored


class Confusion(Stored):
    tp: int
    fp: int
    fn: int
    tn: int


class Estimate(Stored):
    value: float | None
    low: float | None
    high: float | None
    undefined: str | None


class JointCounts(Stored):
    both: int
    first_only: int
    second_only: int
    neither: int


class MeasuredScores(Stored):
    source: str
    estimates: list[float]
    positive: list[int]
    negative: list[int]
    synthetic: bool
