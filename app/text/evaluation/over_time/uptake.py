"""Who was referred, who began therapy, and how long they waited."""

import numpy as np

from app.text.table import COUNT, PERCENT, Heading, ResultTable, Value
from core.evaluation.practice import Uptake
from core.stats.intervals import proportion

_GROUPS = {True: "Called positive", False: "Never called positive"}
_HEADINGS = [
    Heading("Signed clients", "group"),
    Heading("Clients", "clients", COUNT),
    Heading("Referred", "referred", COUNT),
    Heading("Share", "referred_share", PERCENT, interval=True),
    Heading("Began", "began", COUNT),
    Heading("Share of referred", "began_share", PERCENT, interval=True),
    Heading("waiting", "waiting", COUNT, group="Still"),
    Heading("began", "never_began", COUNT, group="Never"),
    Heading("median", "median_wait", COUNT, group="Wait"),
    Heading("9 in 10", "wait_90th", COUNT, group="Wait"),
    Heading("so far", "longest_waiting", COUNT, group="Longest"),
]
_NOTE = (
    "Each client counts once, from their first positive call to the end of that episode. Without an estimate"
    " the call is the rule's. The share who began is of those referred, and their wait runs from the referral"
    " to the start of therapy, in days. The longest so far is of those still waiting."
)
_UNFOLLOWED = (
    "Decisions to refer that have no referral on file count as referred, and nowhere else: {count:,}."
)


def uptake_table(groups: dict[bool, Uptake]) -> ResultTable:
    unfollowed = sum(group.unfollowed for group in groups.values())
    note = f"{_NOTE} {_UNFOLLOWED.format(count=unfollowed)}" if unfollowed else _NOTE
    rows = [_row(_GROUPS[positive], group) for positive, group in groups.items() if group.clients]
    return ResultTable("Referrals and waits", _HEADINGS, rows, note)


def _row(name: str, group: Uptake) -> list[Value]:
    began = len(group.waits)
    median = float(np.median(group.waits)) if began else None
    most = float(np.quantile(group.waits, 0.9, method="inverted_cdf")) if began else None
    referred: list[Value] = [group.referred, proportion(group.referred, group.clients)]
    therapy: list[Value] = [began, proportion(began, group.followed), len(group.waiting), group.never_began]
    return [name, group.clients, *referred, *therapy, median, most, max(group.waiting, default=None)]
