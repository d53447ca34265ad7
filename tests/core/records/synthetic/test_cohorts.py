from collections import Counter

import numpy as np

from core.instruments.calls import rule_calls
from core.records.synthetic.cohorts import synthetic_cohort


def test_the_demo_has_the_papers_shape():
    cohort = synthetic_cohort()
    table, instrument = cohort.assessments, cohort.instrument
    assert cohort.synthetic
    assert (len(table), table.outcome.sum()) == (24_724, 6_567)
    assert len(set(Counter(table.region).values())) == 8
    assert 0.3 < rule_calls(instrument, table.answers).mean() < 0.37

    lost = {
        item.id: table.present >> np.uint64(n) & np.uint64(1) for n, item in enumerate(instrument.items[:10])
    }
    order = sorted(lost, key=lambda item: -lost[item].mean())
    assert (order[0], order[-1]) == ("h2j", "h2g")
    assert np.corrcoef(list(lost.values())).min() > 0.1


def test_the_seed_decides_it():
    first, again, other = (synthetic_cohort(200, seed).assessments.answers.tolist() for seed in (1, 1, 2))
    assert first == again != other
