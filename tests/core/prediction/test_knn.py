from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.instruments.answers import Pattern
from core.prediction import hamming, scanning
from core.prediction.hamming import cases_in, positives_in
from core.prediction.knn import Knn
from core.prediction.votes import Votes
from tests import twins

seeds = st.integers(0, 2**32 - 1)
widths = st.sampled_from([1, 2, 5, 9, 19, 22, 23, 32, 33, 64])


def patterns(random, count, bits, density):
    words = (random.random((count, bits)) < density).astype(np.uint64) << np.arange(bits, dtype=np.uint64)
    return words.sum(axis=1, dtype=np.uint64)


def expected(knn, present, answered, own):
    cases = knn.pattern.tolist()
    rows = [
        twins.nearest(cases, *client[:2], knn.k, client[2])
        for client in zip(present, answered, own, strict=True)
    ]
    return [len(voters) for voters in rows], [int(knn.outcome[voters].sum()) for voters in rows]


@given(seeds, widths, st.integers(0, 120), st.integers(1, 25), st.sampled_from([0.03, 0.2, 0.5]))
def test_votes_and_neighbours_match_brute_force(seed, bits, size, k, density):
    random = np.random.default_rng(seed)
    knn = Knn(patterns(random, size, bits, density), random.random(size) < 0.3, bits, k)
    answered = random.choice(np.append(patterns(random, 3, bits, 0.6), np.uint64(2**bits - 1)), 25)
    present = patterns(random, 25, bits, density) & answered
    own = np.where(random.random(25) < 0.5, random.integers(-1, size, 25), -1)

    votes = knn.vote(present, answered, own)

    clients = present.tolist(), answered.tolist(), own.tolist()
    assert (votes.voters.tolist(), votes.positive.tolist()) == expected(knn, *clients)
    for one, mask, row in zip(*clients, strict=True):
        listed = knn.neighbours(Pattern(one, mask), row).rows.tolist()
        assert listed == twins.nearest(knn.pattern.tolist(), one, mask, k, row)


@pytest.mark.parametrize(
    "costs",
    [(0, 0, 0), (0, 1, 0), (1, 0, 0), (10**9, 10**9, 1)],
    ids=["probes", "probes from the query", "probes from the cases", "scans"],
)
@pytest.mark.parametrize("density", [0.1, 0.5])
def test_every_route_gives_the_same_votes(monkeypatch, costs, density):
    for name, cost in zip(("_PROBE_COST", "_SPREAD_COST", "_TABLE_COST"), costs, strict=True):
        monkeypatch.setattr(hamming, name, cost)
    random = np.random.default_rng(1)
    knn = Knn(patterns(random, 1_500, 14, density), random.random(1_500) < 0.3, 14)
    present = patterns(random, 150, 14, 0.4)

    votes = knn.vote(present)

    twin = expected(knn, present.tolist(), [2**14 - 1] * 150, [None] * 150)
    assert (votes.voters.tolist(), votes.positive.tolist()) == twin


@pytest.fixture
def small_blocks(monkeypatch):
    for name, size in {"_BLOCK": 40, "_WORTH_BLOCKS": 1, "_PAIRS_AT_ONCE": 900}.items():
        monkeypatch.setattr(scanning, name, size)
    monkeypatch.setattr(hamming, "_QUERIES_AT_ONCE", 50)


def graded(random, count, bits):
    """Patterns whose items go together, from none present to all."""
    return patterns(random, count, bits, random.uniform(-0.1, 1.1, (count, 1)))


@pytest.mark.parametrize(("bits", "k"), [(23, 1), (32, 20), (33, 5), (64, 3), (64, 30), (64, 600)])
def test_votes_and_counts_by_blocks_match_brute_force(small_blocks, bits, k):
    random = np.random.default_rng(k)
    knn = Knn(graded(random, 600, bits), random.random(600) < 0.3, bits, k)
    answered = random.choice(np.array([2**bits - 1, 2**bits - 1, 2**bits - 256, 7], np.uint64), 160)
    own, labels = np.where(np.arange(160) % 2, np.arange(160), -1), random.integers(-1, 4, 600)
    present = np.where(np.arange(160) % 4 == 1, knn.pattern[:160], graded(random, 160, bits)) & answered

    votes, counts = knn.vote(present, answered, own), knn.count(present, answered, labels, 4, own)

    clients = zip(present.tolist(), answered.tolist(), own.tolist(), strict=True)
    voters = [twins.nearest(knn.pattern.tolist(), one, mask, k, row) for one, mask, row in clients]
    assert votes.voters.tolist() == [len(rows) for rows in voters]
    assert votes.positive.tolist() == [knn.outcome[rows].sum() for rows in voters]
    assert counts.tolist() == [[(labels[rows] == label).sum() for label in range(4)] for rows in voters]


def test_most_pairs_go_unmeasured_where_the_items_go_together(small_blocks, monkeypatch):
    measured, in_turns = [], scanning._in_turns

    def counted(wanted, block):
        measured.append(wanted.sum() * len(block.places))
        return in_turns(wanted, block)

    monkeypatch.setattr(scanning, "_in_turns", counted)
    cases, clients = np.split(graded(np.random.default_rng(0), 2_100, 64), [2_000])

    Knn(cases, np.zeros(2_000, bool), 64, 3).vote(clients)

    assert 0 < sum(measured) < 0.5 * len(set(cases)) * len(set(clients))


@given(seeds, widths)
def test_order_of_rows_and_columns_never_matters(seed, bits):
    random = np.random.default_rng(seed)
    cases, clients = patterns(random, 200, bits, 0.15), patterns(random, 30, bits, 0.15)
    outcome, rows, columns = (
        random.random(200) < 0.3,
        random.permutation(200),
        random.permutation(bits).tolist(),
    )

    def shuffled(words):
        return np.array(
            [sum((w >> c & 1) << n for n, c in enumerate(columns)) for w in words.tolist()], np.uint64
        )

    before = Knn(cases, outcome, bits).vote(clients)
    after = Knn(shuffled(cases)[rows], outcome[rows], bits).vote(shuffled(clients))

    assert before.voters.tolist() == after.voters.tolist()
    assert before.positive.tolist() == after.positive.tolist()


def test_any_number_of_ties_vote():
    votes = Knn(np.zeros(70_000, np.uint64), np.arange(70_000) < 21_000, 19).vote(np.ones(1, np.uint64))
    assert (votes.voters[0], votes.positive[0]) == (70_000, 21_000)


@given(seeds, st.sampled_from([4, 19, 64]))
def test_leave_one_out_matches_brute_force_at_every_k(seed, bits):
    random = np.random.default_rng(seed)
    cases, outcome = patterns(random, 30, bits, 0.2), random.random(30) < 0.4

    tallies, by_k = Knn(cases, outcome, bits).leave_one_out(12)

    for k, votes in enumerate(by_k, start=1):
        rows = np.column_stack([positives_in(tallies) > 0, votes.voters, votes.positive])
        voters, positive = expected(
            Knn(cases, outcome, bits, k), cases.tolist(), [2**bits - 1] * 30, range(30)
        )
        twin = np.column_stack([outcome, voters, positive])
        assert sorted(rows.repeat(cases_in(tallies), axis=0).tolist()) == sorted(twin.tolist())


def test_the_call_is_exact_at_the_threshold():
    votes = Votes(np.array([30, 30, 0]), np.array([10, 9, 0]))
    assert votes.reach(Fraction(1, 3)).tolist() == [True, False, False]
    assert votes.reach(Fraction(1, 3) + Fraction(1, 10**30)).tolist() == [False, False, False]
    assert votes.reach(Fraction(0)).tolist() == [True, True, False]
    assert np.isnan(votes.probability[2])
