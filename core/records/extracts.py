"""The day on which an extract ends. Nothing is known of its clients after that."""

from datetime import date

import numpy as np

from core.columns import Dates

_FEWEST = 8  # dates, below which none can be told to be stray
_STRAY_SHARE = 0.01
_SHORTEST_GAP = 14  # days


def last_day(days: Dates) -> date | None:
    """The last of an extract's dates, but for a few that come after a far longer gap than is usual in it."""
    days = np.sort(days[~np.isnat(days)])
    if not len(days):
        return None
    last = len(days) - 1
    if len(days) >= _FEWEST:
        gaps, strays = (
            np.diff(days).astype(int),
            max(min(3, len(days) // _FEWEST), int(len(days) * _STRAY_SHARE)),
        )
        usual = gaps[len(gaps) // 2 : -strays].max()
        (breaks,) = np.nonzero(gaps[-strays:] > max(_SHORTEST_GAP, 3 * usual))
        if len(breaks):
            last -= strays - breaks[0]
    found: date = days[last].item()
    return found
