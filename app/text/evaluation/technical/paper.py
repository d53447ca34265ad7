"""The figures that Zhu et al. 2007 published for their Ontario data, to set beside a clinic's own."""

from app.text.evaluation.technical.details import middle_and_range
from app.text.evaluation.terms import MEASURES, label, measure
from app.text.table import Heading, ResultTable, Value, decimals
from core.evaluation.run import Run
from core.instruments.instrument import rai_hc
from core.prediction.methods import DEFAULT_METHODS
from core.stats.intervals import Estimate

CITATION = "Zhu et al. 2007"
_THEIRS = (
    f"The paper's figures are from Tables 3 and 4 of {CITATION}, for 24,724 home-care clients in eight"
    " regions of Ontario. Those data are private: RehabLens did not compute these figures and cannot"
    " reproduce them."
)

# A row for each of their regions: FP, FN, DLR+ and DLR−, each for the CAP and then for KNN.
PUBLISHED = (
    (0.2957, 0.3385, 0.6498, 0.3628, 1.1841, 1.8826, 0.9227, 0.5484),
    (0.3085, 0.3067, 0.6162, 0.3838, 1.2442, 2.0088, 0.8911, 0.5537),
    (0.3211, 0.2733, 0.6330, 0.4967, 1.1431, 1.8415, 0.9323, 0.6835),
    (0.3569, 0.3011, 0.6451, 0.3523, 0.9944, 2.1511, 1.0031, 0.5040),
    (0.2657, 0.1843, 0.6684, 0.5263, 1.2479, 2.5704, 0.9103, 0.6452),
    (0.3754, 0.2438, 0.6222, 0.4137, 1.0062, 2.4049, 0.9963, 0.5470),
    (0.4310, 0.2763, 0.5896, 0.3676, 0.9521, 2.2882, 1.0363, 0.5080),
    (0.3730, 0.2783, 0.6154, 0.4218, 1.0311, 2.0775, 0.9815, 0.5844),
)
_COLUMNS = [(heading, method) for heading in MEASURES for method in DEFAULT_METHODS]


def comparable(run: Run) -> bool:
    return run.instrument.id == rai_hc().id


def published() -> ResultTable:
    headings = [
        Heading(method.upper(), f"{method}_{h.key}", decimals(4), group=h.title) for h, method in _COLUMNS
    ]
    rows: list[list[Value]] = [[f"Ontario {n}", *row] for n, row in enumerate(PUBLISHED, start=1)]
    return ResultTable(
        f"As published by {CITATION}",
        [Heading("Their region", "region"), *headings],
        rows,
        _THEIRS,
        quoted=True,
    )


def beside_the_paper(run: Run) -> ResultTable:
    regions = [row for row in run.tables["region"] if not row.too_small] or [run.pooled]
    rows: list[list[Value]] = []
    for side, method in enumerate(DEFAULT_METHODS):
        ours = (middle_and_range([measure(h, row.confusion(method)) for row in regions]) for h in MEASURES)
        theirs = (middle_and_range([Estimate(row[2 * n + side]) for row in PUBLISHED]) for n in range(4))
        rows += [[f"{label(run, method)}, these data", *ours], [f"{method.upper()}, {CITATION}", *theirs]]
    note = "The median over regions and, in brackets, the lowest and the highest. Tiny regions are left out."
    return ResultTable("Beside the paper", [Heading("Method and source", "source"), *MEASURES], rows, note)
