"""Cases that lack an item which only the rule reads."""

from dataclasses import replace

import numpy as np
import pytest

from core.columns import Coded
from core.errors import UserError
from core.instruments.answers import pack, unpack
from core.instruments.instrument import load_instrument
from core.records.synthetic.simulation import simulate
from tests.evaluations import study_of

HC = load_instrument("interrai-hc")


def without(item_id, share):
    cohort = simulate(1_500, instrument=HC)
    table = cohort.assessments
    columns, place = unpack(HC, table.answers), HC.position[item_id]
    codes, rows = columns[place]
    blank = np.random.default_rng(1).random(len(rows)) < share
    columns[place] = Coded([*codes, ""], np.where(blank, len(codes), rows))
    return replace(cohort, assessments=replace(table, **vars(pack(HC, columns))))


def test_who_is_tested_does_not_depend_on_what_the_rule_would_say():
    """Without iJ6c a negative call can stand, but never a positive one."""
    whole, gaps = (study_of(without("iJ6c", share)) for share in (0, 0.5))
    assert len(gaps.cases) == len(whole.tested)
    called = [study.predict("cap", lambda _: None).call.mean() for study in (whole, gaps)]
    assert called[1] == pytest.approx(called[0], abs=0.04)


def test_an_item_that_nobody_answered_is_named():
    with pytest.raises(UserError, match="every client to be tested lacks one: iJ6c"):
        _ = study_of(without("iJ6c", 1)).tested
