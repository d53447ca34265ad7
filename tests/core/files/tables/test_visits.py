from dataclasses import replace

from core.files.headings import Headings
from core.files.tables.opening import read_grid
from core.files.tables.sources import Traits
from core.files.tables.visits import stacked
from core.instruments.instrument import rai_hc
from tests.extracts import extract, saved


def test_scores_stay_with_their_column(tmp_path):
    later = {"assessment_date_fu": "2012-05-01", "h2a_fu": "1", "h2b_fu": "1", "h2c_fu": "1"}
    headings = Headings(rai_hc())
    grid = read_grid(saved(tmp_path, extract({"assessment_date": "2011-05-03", **later})), headings)
    scores = {"LA6568-5": "3"}
    grid = stacked(replace(grid, traits=Traits(scores={grid.header.index("h2d"): scores})), headings)
    assert len(grid) == 2
    assert grid.traits.scores == {grid.header.index("h2d"): scores}
