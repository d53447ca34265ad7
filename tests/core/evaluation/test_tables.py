import numpy as np
import pytest

from app.text.evaluation.technical.paper import PUBLISHED
from core.evaluation.tables import row_of
from core.prediction.methods.base import Predictions
from core.stats.confusion import Confusion
from core.stats.measured import JointCounts


def test_a_row_gives_back_any_methods_counts_and_any_pairs():
    *calls, outcome = np.random.default_rng(1).random((4, 200)) < 0.4
    row = row_of("", dict(zip("abc", map(Predictions, calls), strict=True)), outcome)
    a, b, c = calls
    assert row.confusion("b") == Confusion(*(sum(x & y) for x in (b, ~b) for y in (outcome, ~outcome)))
    assert row.joint("c", "a")[1] == JointCounts(*(sum(x & y & ~outcome) for x in (c, ~c) for y in (a, ~a)))


def test_the_papers_table_4_follows_from_its_table_3():
    fp, fn, dlr_pos, dlr_neg = np.array(PUBLISHED).reshape(8, 4, 2).transpose(1, 0, 2)
    assert dlr_pos == pytest.approx((1 - fn) / fp, abs=0.001)
    assert dlr_neg == pytest.approx(fn / (1 - fp), abs=0.001)
