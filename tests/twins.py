"""Slow, plain versions of the method, written from its definition, for the tuned code to agree with."""

import math
from fractions import Fraction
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


def outcome(day, visits, discharges):
    """The rule's line that decides. `visits` are (day, score or None); `discharges` (day, where)."""
    score = dict(visits)[day]
    near = [(abs(d - day - 365), d, s) for d, s in visits if 270 <= d - day <= 460 and s is not None]
    _, followed_on, later = min(near, default=(None, None, None))
    lost = [d for d, where in discharges if d >= day and where in ("died", "long_term_care")]
    home = [d for d, where in discharges if day <= d <= day + 460 and where == "home"]
    if any(d <= day + 365 or (near and d < followed_on) for d in lost):
        return 1
    if near and score is None:
        return 6
    if near and later < score:
        return 2
    if any(d <= day + 460 for d in lost):
        return 3
    if any(not any(left < d <= day + 460 for d, _ in visits) for left in home):
        return 4
    return 5 if near else 6


def status(visits, discharges):
    """(status, episodes), by walking through the days. `visits` are days."""
    state, episodes = "active", 0
    for _, _, event in sorted([(d, 0, "seen") for d in visits] + [(d, 1, where) for d, where in discharges]):
        if event == "died":
            return "deceased", episodes
        if event == "seen":
            episodes += episodes == 0 or state == "discharged"
            state = "active"
        elif event != "hospital":
            state = "discharged"
        elif state == "active":
            state = "in_hospital"
    return state, episodes


def distance_by_points(nearness, client, case, past=False):
    """The gap in their totals, and their distance, over what is known of `client`. See `trainings.graded`."""
    terms = nearness.points.terms

    def value(person, variable):
        return person["code"][variable.item] if variable.item >= 0 else person[variable.kind]

    def level(person, term):
        variable = terms[term].variable
        if (own := value(person, variable)) is None:
            return len(terms[term].points) - 1
        return own if variable.kind == "code" else max(0, sum(own >= start for start in variable.starts) - 1)

    def combined(person):
        return sum(
            each.points
            for each in nearness.points.combinations
            if None not in client["code"]
            and all(c.term in known and c.low <= level(person, c.term) <= c.high for c in each.clauses)
        )

    known = [n for n, term in enumerate(terms) if value(client, term.variable) is not None]
    steps = [terms[n].points[level(client, n)] - terms[n].points[level(case, n)] for n in known]
    total = sum(terms[n].points[level(client, n)] for n in known) + combined(client)
    gap, places = sum(steps) + combined(client) - combined(case), nearness.score_places
    if None not in client["code"] and not past:
        middle = nearness.points.middle
        gap += middle + math.floor(Fraction(nearness.points.trust, 100) * (total - middle)) - total
    steps = [step for n, step in zip(known, steps, strict=True) if n not in nearness.minor]
    if places and client["score"] is not None:
        steps.append(places[level(client, -1)] - places[level(case, -1)])
    return gap, sum(map(abs, steps)) + 3 * abs(gap)


def nearest_by_points(nearness, cases, client, own, fewest=20):
    """The rows that vote: of those nearest in total, all that are no further than the Kth nearest."""
    found = {row: distance_by_points(nearness, client, case) for row, case in enumerate(cases) if row != own}
    if len(found) < nearness.k or set(client["code"]) == {None}:
        return []
    gaps, k, shortlist = [gap for gap, _ in found.values()], nearness.k, nearness.shortlist
    beyond = min(sum(gap <= 0 for gap in gaps), sum(gap >= 0 for gap in gaps))
    if shortlist and k > fewest and beyond < k / 2:
        k = max(fewest, k // 4 if beyond < k / 4 else k // 2)
        shortlist = shortlist // nearness.k * k
    reach = sorted(map(abs, gaps))[:shortlist][-1]
    distances = {row: distance for row, (gap, distance) in found.items() if abs(gap) <= reach}
    radius = sorted(distances.values())[k - 1]
    return sorted((row for row in distances if distances[row] <= radius), key=distances.get)


def forecast(score, changes, low, high):
    """The mean, and the ends of the band, from the changes of the voters who were reassessed."""
    later = sorted(min(max(score + change, low), high) for change in changes)
    if len(later) < 9:
        return None
    tenth = -(-len(later) // 10)
    return sum(later) / len(later), later[tenth - 1], later[-tenth]
