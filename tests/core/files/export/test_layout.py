from dataclasses import replace

import numpy as np

from core.columns import Coded
from core.files.export.writing import write_cohort
from core.instruments.answers import pack
from core.instruments.instrument import load_instrument
from tests.cohorts import answers, cohort_of
from tests.extracts import cohort_in, column


def test_one_answer_beside_a_discharge_is_not_taken_for_an_unticked_box(tmp_path):
    instrument = load_instrument("interrai-hc")
    cohort = cohort_of([(0, 0, answers(), None), (0, 90, answers(), None)], [(0, 100, "home")])
    columns = [
        Coded([next(iter(item.codes)), "0" if item.id == "iJ6a" else ""], np.arange(2))
        for item in instrument.items
    ]
    table = replace(cohort.assessments, **vars(pack(instrument, columns)))
    cohort = replace(cohort, instrument=instrument, assessments=table)
    write_cohort(cohort, tmp_path / "a.csv", "csv", identified=True)
    assert column(cohort_in(tmp_path / "a.csv", instrument=instrument), "iJ6a") == ["0", "0"]
