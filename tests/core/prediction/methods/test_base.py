"""What holds for every method."""

import subprocess
import sys
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from core.errors import CancelledError
from core.prediction.methods import METHODS
from core.prediction.methods.learned import Learned
from core.progress import quiet
from tests.trainings import auc, every_client, held_out, simulated, training_of

LEARNERS = ["weighted", "prototypes", "rule", "logistic"]


@pytest.mark.parametrize("method", METHODS)
def test_shuffled_outcomes_give_an_auc_near_one_half_within_regions(method):
    real = simulated(6000, 19)
    shuffled = replace(real, outcome=np.random.default_rng(1).permutation(real.outcome))
    region = np.arange(6000) % 4

    estimate = held_out(method, shuffled, region)

    areas = [auc(estimate[region == n], shuffled.outcome[region == n]) for n in range(4)]
    assert areas == pytest.approx([0.5] * 4, abs=0.05)  # three standard errors
    assert np.mean(areas) == pytest.approx(0.5, abs=0.025)
    if method != "cap":  # the same measure does see a real association
        assert auc(held_out(method, real, region), real.outcome) > 0.62


@pytest.mark.parametrize("method", LEARNERS)
def test_row_order_changes_nothing(method):
    training = simulated(5000, 14)  # more than are sampled
    reordered = training.take(np.random.default_rng(1).permutation(5000))

    one, other = (METHODS[method].fit(cases, quiet) for cases in (training, reordered))

    assert one.learned == other.learned
    queries = simulated(200, 14, seed=1).features
    np.testing.assert_equal(vars(one.predict(queries)), vars(other.predict(queries)))


@pytest.mark.parametrize("items", [1, 64])
@pytest.mark.parametrize("method", LEARNERS)
def test_what_was_learned_survives_storage(method, items):
    learned = METHODS[method].fit(simulated(300, items), quiet).learned

    assert learned is not None
    assert msgspec.json.decode(msgspec.json.encode(learned), type=Learned) == learned


@pytest.mark.parametrize(
    ("present", "outcome"),
    [
        pytest.param([[0, 1, 0], [1, 1, 0]] * 20, [0, 1] * 20, id="separated"),
        pytest.param([[0, 0, 0], [1, 1, 1]] * 20, [0, 1, 0, 0] * 10, id="items coincide"),
        pytest.param([[0, 1, 0]] * 40, [0, 1] * 20, id="all alike"),
        pytest.param([[0, 1, 0], [1, 0, 0]] * 20, [0, 0, 1, 1] * 10, id="no association"),
        pytest.param([[0, 1, 0], [1, 0, 0]] * 20, [0] * 40, id="all negative"),
        pytest.param([[0, 1, 0], [1, 0, 0]] * 10, [1] * 20, id="all positive, and only twenty"),
    ],
)
@pytest.mark.parametrize("method", LEARNERS)
def test_degenerate_cases_give_usable_predictions(method, present, outcome):
    training = training_of(present, outcome)
    model = METHODS[method].fit(training, quiet)

    predicted = model.predict(every_client(3))

    assert len(predicted.call) == 8
    assert len(model.predict(training.features.take(slice(0))).call) == 0
    if method != "rule":
        assert ((predicted.probability >= 0) & (predicted.probability <= 1)).all()
        assert model.predict(training.features).probability.mean() == pytest.approx(
            np.mean(outcome), abs=0.03
        )


@pytest.mark.parametrize("method", LEARNERS)
def test_learning_reports_progress_and_can_be_cancelled(method):
    training, shares = simulated(500, 10), []
    METHODS[method].fit(training, shares.append)
    assert len(shares) > 2
    assert [0, *shares, 1] == sorted([0, *shares, 1])

    def cancel(share):
        raise CancelledError

    with pytest.raises(CancelledError):
        METHODS[method].fit(training, cancel)


def test_importing_the_methods_loads_no_heavy_library(request):
    script = (
        "import sys, core.prediction.methods; print(*{'pandas', 'scipy', 'statsmodels'} & set(sys.modules))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=request.config.rootpath, text=True)
    assert loaded.split() == []
