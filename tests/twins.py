"""Slow, plain versions of the method, written from its definition, for the tuned code to agree with."""

from itertools import product


def nearest(cases, present, answered, k, own=None):
    """The rows of `cases` (patterns) that vote: all that are no further than the Kth nearest."""
    distances = {
        row: ((case ^ present) & answered).bit_count() for row, case in enumerate(cases) if row != own
    }
    if not answered or len(distances) < k:
        return []
    radius = sorted(distances.values())[k - 1]
    return sorted((row for row in distances if distances[row] <= radius), key=distances.get)


def cap(rule, present):
    """Whether the rule fires, by trying every way to fill in the items that `present` maps to None."""

    def fires(filled):
        return all(
            sum(filled[item] for item in c.of) + sum(not filled[item] for item in c.of_absent) >= c.at_least
            for c in rule.conditions
        )

    blank = [item for item, state in present.items() if state is None]
    ways = product([False, True], repeat=len(blank))
    results = {fires(present | dict(zip(blank, way, strict=True))) for way in ways}
    return results.pop() if len(results) == 1 else None


def long_form(answers):
    points = {"0": 0, "1": 0, "2": 1, "3": 2, "4": 3, "5": 3, "6": 4, "8": 4}
    dressing = max(points[answers["h2e"]], points[answers["h2f"]])
    return dressing + sum(points[answers[item]] for item in ("h2a", "h2b", "h2c", "h2g", "h2h", "h2i"))


def outcome(day, score, later, discharges):
    """1, 0 or None. `later` is (day, score) of the complete assessments; `discharges` (day, disposition)."""
    window = [(abs(d - day - 365), d, -s) for d, s in later if 270 <= d - day <= 460]
    seen = {disposition for d, disposition in discharges if 0 <= d - day <= 460}
    if (window and -min(window)[2] < score) or "home" in seen:
        return 1
    return 0 if window or seen & {"long_term_care", "died"} else None
