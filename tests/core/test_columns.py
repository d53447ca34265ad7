import numpy as np
import pytest

from core.columns import in_batches


@pytest.mark.parametrize("size", [0, 1, 32_768, 70_001])
def test_work_in_batches_gives_what_it_gives_at_once(size):
    first, second = np.random.default_rng(1).integers(100, size=(2, size))
    assert in_batches(np.subtract, first, second).tolist() == (first - second).tolist()
