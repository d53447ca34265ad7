from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.stats.small_groups import fold_groups, shown_regions


@pytest.mark.parametrize(
    ("sizes", "ordered", "hosts"),
    [
        ([10, 50, 30], False, [0, 1, 2]),
        ([50, 1, 30], False, [0, 1, 1]),
        ([50, 4, 30, 6], False, [0, 1, 2, 1]),
        ([3, 500, 400, 20], True, [0, 0, 2, 3]),
        ([3, 2], False, [0, 0]),
    ],
)
def test_small_groups_join_until_they_are_ten(sizes, ordered, hosts):
    assert fold_groups(sizes, ordered=ordered).tolist() == hosts


def test_a_region_less_its_main_assessor_leaves_nobody_exposed():
    # Assessors by region. The second saw one of the first region's clients.
    table = np.array([[40, 0, 0], [1, 30, 0], [0, 25, 0], [0, 0, 12]])
    assert fold_groups(table.sum(axis=1), [table]).tolist() == [0, 0, 2, 3]


@given(st.lists(st.sampled_from([0, 0, 0, 1, 3, 8, 10, 40]), min_size=15, max_size=15), st.booleans())
def test_no_sum_of_groups_differs_from_another_by_a_few(cells, ordered):
    table = np.vstack([np.reshape(cells, (5, 3)), np.eye(3, dtype=int) * 10])
    table = table[table.any(axis=1)]
    hosts = fold_groups(table.sum(axis=1), [table], ordered=ordered)
    folded = np.array([table[hosts == host].sum(axis=0) for host in set(hosts)])
    for rows, columns in product(product([0, 1], repeat=len(folded)), product([0, 1], repeat=3)):
        assert not 0 < folded[np.not_equal.outer(rows, columns)].sum() < 10


def test_a_small_region_is_neither_named_nor_left_as_the_only_blank():
    regions = np.array(["North"] * 30 + ["South"] * 20 + ["Isle"], object)
    assert shown_regions(regions) == {"North": "North", "South": ("South",), "Isle": ("South",)}
    regions = np.array(["North"] * 30 + ["Cape"] * 9 + ["Isle"], object)
    assert shown_regions(regions) == {"North": "North", "Cape": "", "Isle": ""}


@pytest.mark.parametrize(
    ("positives", "ordered", "hosts"),
    [
        ([5, 0, 9, 7], False, [0, 1, 2, 1]),
        ([5, 12, 9, 7], True, [0, 0, 2, 3]),
        ([5, 0, 9, 0], False, [0, 0, 2, 0]),
        ([0, 0, 0, 0], False, [0, 1, 2, 3]),
    ],
)
def test_a_group_with_one_outcome_for_all_is_folded(positives, ordered, hosts):
    assert fold_groups([30, 12, 50, 20], ordered=ordered, positives=np.array(positives)).tolist() == hosts
