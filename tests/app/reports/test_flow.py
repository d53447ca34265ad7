from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from app.reports.flow import Block, paginate

PAGE = 1000


def heading():
    return Block(20, print, space=16, leads=True)


def table(rows):
    return Block(30 + 20 * rows, print, 12, [30 + 20 * row for row in range(3, rows - 2)], header=30)


def figure(height):
    return Block(height, print, space=10)


sections = st.lists(
    st.builds(table, st.integers(1, 130)) | st.builds(figure, st.integers(50, 900)), max_size=12
)


@given(sections)
def test_everything_is_printed_once_and_no_heading_is_stranded(bodies):
    blocks = [block for body in bodies for block in (heading(), body)]
    pages = paginate(blocks, PAGE)
    for page in filter(None, pages):
        assert not page[-1].block.leads
        assert all(a.y + a.end - a.start <= b.y for a, b in pairwise(page))
        assert page[-1].y + page[-1].end - page[-1].start <= PAGE
    for block in blocks:
        first, *rest = (piece for page in pages for piece in page if piece.block is block)
        assert all((piece.start, piece.end, piece.y) == (0, 30, 0) for piece in rest[::2])
        pieces = [first, *rest[1::2]]
        assert (first.start, pieces[-1].end) == (0, block.height)
        assert all(a.end == b.start and a.end in block.breaks for a, b in pairwise(pieces))


def test_a_table_that_fits_the_next_page_is_not_split_near_the_foot_of_this_one():
    assert [len(page) for page in paginate([figure(700), table(37)], PAGE)] == [1, 1]


def test_a_block_taller_than_a_page_is_still_printed_whole():
    assert [(page[0].start, page[0].end) for page in paginate([figure(1500)], PAGE)] == [
        (0, 1000),
        (1000, 1500),
    ]
