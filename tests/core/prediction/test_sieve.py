import numpy as np
import pytest

from core.prediction.sieve import Sieve, terms_of


@pytest.mark.parametrize("bits", [1, 23, 32, 33, 63, 64])
def test_no_near_pattern_is_missed_whatever_the_radius_and_the_others_of_its_eight(bits):
    random = np.random.default_rng(bits)
    runs = [2**count - 1 for count in range(bits + 1)]  # so every distance occurs
    patterns = [0] * 8 + runs[-1:] * 8 + runs + [runs[n] for n in random.integers(0, bits + 1, 100)]
    queries = [0, runs[-1], runs[bits // 2], int(random.integers(2**bits, dtype=np.uint64))]
    asked = [(query, radius) for query in queries for radius in range(bits + 1)]
    words, radii = np.array(asked, np.uint64).T

    sieve = Sieve(np.array(patterns, np.uint64), bits)
    found = sieve.within(words, terms_of(words, bits), radii.astype(np.uint8))

    assert np.column_stack(found).tolist() == [
        [row, column, distance]
        for row, (query, radius) in enumerate(asked)
        for column, pattern in enumerate(patterns)
        if (distance := (query ^ pattern).bit_count()) <= radius
    ]
