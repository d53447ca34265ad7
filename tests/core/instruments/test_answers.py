import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core.instruments.answers import unpack
from core.instruments.instrument import rai_hc

CODES = st.sampled_from(["", "0", "8", "10", "1", "74.5", "é", "a rather long code"])


@given(st.lists(st.lists(CODES, min_size=1, max_size=19), max_size=8))
def test_unpacking_gives_back_each_code_and_blanks_for_items_added_since(rows):
    columns = unpack(rai_hc(), np.array(["|".join(row).encode() for row in rows], np.bytes_))
    found = [[codes[places[n]] for codes, places in columns] for n in range(len(rows))]
    assert found == [row + [""] * (19 - len(row)) for row in rows]
