"""Expected values are from R 4.2.2, with pROC 1.18.0 and metafor 3.8.1."""

import math

import pytest

from core.stats.variation import departs, random_effects


def test_random_effects_match_metafor():
    # rma(logs, variances, method = "DL")
    logs = [-0.8893, -1.5854, -1.3481, -1.4416, -0.2175, -0.7861, -1.6209, 0.012]
    variances = [0.3256, 0.1946, 0.4154, 0.02, 0.0512, 0.0069, 0.223, 0.004]
    found = random_effects(logs, variances, math.exp)
    assert [
        found.mean.value,
        found.mean.low,
        found.mean.high,
        *found.new_group,
        found.i_squared,
    ] == pytest.approx([0.40275947, 0.24107215, 0.67289065, 0.10118477, 1.60315826, 0.94820647])
    assert random_effects(logs[:2], variances[:2], math.exp) is None


def test_a_departure_must_be_both_beyond_chance_and_material():
    assert departs(150, 1_000, 0.25)
    assert not departs(3, 20, 0.25)
    assert not departs(240_000, 1_000_000, 0.25)
