"""A run: the one frozen result that the screen, the reports and the command show. It names no client."""

from datetime import date, datetime
from fractions import Fraction

from msgspec import Struct

from core.columns import Floats
from core.evaluation.groups import Grouping
from core.evaluation.intake import Intake
from core.evaluation.kcurve import KCurve
from core.evaluation.practice import Practice
from core.evaluation.settings import Settings
from core.evaluation.tables import GroupResult
from core.instruments.instrument import Instrument
from core.prediction.methods.learned import Learned
from core.prediction.methods.paper import KNN
from core.records.cases import Census, LeftOut
from core.stats.calibration import Calibration
from core.stats.confusion import Confusion
from core.stats.intervals import Estimate
from core.stats.measured import MeasuredScores
from core.stats.roc import net_benefit
from core.stats.small_groups import SMALLEST


class Trained(Struct, frozen=True):
    """What one held-out group was predicted from."""

    label: str
    clients: int
    threshold: Fraction


class Run(Struct, frozen=True, kw_only=True):
    created: datetime
    version: str
    source: str  # the clinic's or the file's name
    synthetic: bool
    instrument: Instrument
    settings: Settings
    census: Census
    dates: tuple[date, date] | None  # of the first and last dated case
    tables: dict[Grouping, tuple[GroupResult, ...]]
    pooled: GroupResult
    # Each method's, where a capacity or earlier clients gave it.
    thresholds: dict[str, Fraction] = {}
    earlier: int = 0  # cases who only taught, in a test on later years
    undecided: int = 0  # cases who voted but were not tested, since the rule could not call them
    # The rest is empty in a run that was asked for the table of regions only.
    trained: tuple[Trained, ...] = ()
    items: tuple[Confusion, ...] = ()  # each item's presence against the outcome
    scores: dict[str, MeasuredScores] = {}
    k_curves: tuple[KCurve, ...] = ()
    # KNN's regions and pooled row, for each of the paper's samples.
    samples: tuple[tuple[GroupResult, ...], ...] = ()
    learned: dict[str, Learned] = {}  # from all of the cases
    practice: Practice | None = None
    calibration: dict[str, Calibration] = {}
    auc_gains: dict[str, Estimate] = {}  # each estimate's AUC less KNN's, and KNN's less the CAP's
    intake: dict[Grouping, Intake] = {}
    hosts: dict[Grouping, tuple[int, ...]] = {}  # for each row of `tables`, the one that reports fold it into
    folded: bool = False

    @property
    def left_out(self) -> dict[LeftOut, int]:
        return self.census.left_out

    @property
    def base_rate(self) -> Fraction:
        return Fraction(self.pooled.positives, self.pooled.clients)

    @property
    def threshold(self) -> Fraction:
        return self.threshold_of(KNN.name)

    def threshold_of(self, method: str) -> Fraction:
        """The one that a reference published from this run would use."""
        typed = self.settings.threshold
        return self.thresholds.get(method, self.base_rate if typed is None else typed)

    @property
    def hides_census(self) -> bool:
        """Whether the outcomes of all cases, less those shown here, would be those of just a few."""
        return self.folded and 0 < self.census.cases - self.pooled.clients - self.earlier < SMALLEST

    @property
    def regions(self) -> int:
        return sum(row.groups for row in self.tables["region"])

    def rows_by(self, grouping: Grouping) -> list[GroupResult]:
        """The pooled row first, where a reader looks first."""
        return [self.pooled, *self.tables[grouping]]

    def benefit(self, method: str | None) -> Floats:
        """A method's net benefit at each of CUTS, or else that of treating all."""
        if method is None:
            return net_benefit(Confusion(self.pooled.positives, sum(self.pooled.negative), 0, 0))
        return net_benefit(self.scores.get(method) or self.pooled.confusion(method))
