"""How often the findings credit a method with skill when the outcomes are shuffled."""

from tests.benchmarks.timing import Result
from tests.evaluations import claims_under_chance

SHUFFLES = 1_000


def measure(folder):
    for clients in (100, 300, 1_000, 4_000):
        for design, settings in {"regions": {}, "folds": {"folds": 10}}.items():
            share = claims_under_chance(clients, SHUFFLES, **settings) / SHUFFLES
            yield Result(f"{clients:,} clients, {design} held out", 100 * share, at_most=5, unit="in 100")
