"""Episodes of care, and where each client stands now.

An episode begins with a client's first assessment, or the first dated after a discharge. A hospital stay
does not end one, and is over at the next assessment.
"""

from dataclasses import dataclass
from datetime import date
from enum import IntEnum

import numpy as np

from core.columns import Bools, Columns, Dates, Ints
from core.records.cohort import Cohort


class Status(IntEnum):
    ACTIVE = 0
    IN_HOSPITAL = 1
    DISCHARGED = 2
    DECEASED = 3


@dataclass(frozen=True)
class Standing:
    """One row of `Standings`."""

    status: Status
    since: date | None
    episodes: int

    @property
    def readmitted(self) -> bool:
        return self.status is Status.ACTIVE and self.episodes > 1


@dataclass(frozen=True, eq=False)
class Standings(Columns):
    """One row for each client."""

    status: Ints  # a Status
    since: Dates  # for an active client, the day on which their episode began
    episodes: Ints  # 0 before the first assessment, and 2 or more once readmitted

    @property
    def on_service(self) -> Bools:
        return self.status <= Status.IN_HOSPITAL

    def of(self, client: int) -> Standing:
        return Standing(Status(self.status[client]), self.since[client].item(), int(self.episodes[client]))


def standings(cohort: Cohort) -> Standings:
    table, ended, size = cohort.assessments, cohort.discharges, len(cohort.clients)
    assessed, opens = table.assessed, opens_episode(cohort)
    seen = latest(size, table.client[assessed], table.date[assessed])
    began = latest(size, table.client[opens], table.date[opens])
    in_hospital = ended.disposition == "hospital"
    admitted = latest(size, ended.client[in_hospital], ended.date[in_hospital])
    left = latest(size, ended.client[~in_hospital], ended.date[~in_hospital])
    died = deaths(cohort)
    # A discharge on the day of an assessment comes after it.
    signs = [~np.isnat(died), ~np.isnat(left) & ~(seen > left), ~np.isnat(admitted) & ~(seen > admitted)]
    return Standings(
        status=np.select(signs, [Status.DECEASED, Status.DISCHARGED, Status.IN_HOSPITAL], Status.ACTIVE),
        since=np.select(signs, [died, left, admitted], began),
        episodes=np.maximum(
            np.bincount(table.client[opens], minlength=size),
            np.bincount(table.client[assessed], minlength=size) > 0,  # undated ones open none
        ),
    )


def opens_episode(cohort: Cohort) -> Bools:
    """For each assessment, whether an episode begins with it."""
    table, ended = cohort.assessments, cohort.discharges
    rows = np.flatnonzero(table.assessed & ~np.isnat(table.date))
    seen = moments(table.client[rows], table.date[rows])
    order = np.argsort(seen, kind="stable")
    rows, closing = rows[order], ended.disposition != "hospital"
    discharges_before = np.searchsorted(np.sort(moments(ended.client, ended.date)[closing]), seen[order])
    opens = np.zeros(len(table), bool)
    opens[rows] = (np.diff(table.client[rows], prepend=-1) != 0) | (np.diff(discharges_before, prepend=0) > 0)
    return opens


def deaths(cohort: Cohort) -> Dates:
    """The day on which each client died. If several are on record, the earliest."""
    died = cohort.discharges.take(cohort.discharges.disposition == "died")
    return earliest(len(cohort.clients), died.client, died.date)


def earliest(clients: int, client: Ints, day: Dates) -> Dates:
    """Each client's first among these days."""
    first = np.full(clients, "NaT", "M8[D]")
    np.fmin.at(first, client, day)
    return first


def latest(clients: int, client: Ints, day: Dates) -> Dates:
    """Each client's last among these days."""
    last = np.full(clients, "NaT", "M8[D]")
    np.maximum.at(last.view(np.int64), client, day.view(np.int64))  # as a number, NaT is the least
    return last


def moments(client: Ints, day: Dates) -> Ints:
    """Client and day as one sortable number. No span of days reaches from one client to the next."""
    return np.asarray((client.astype(np.int64) << 32) + day.astype(np.int64))
