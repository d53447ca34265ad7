"""What the numbers of a run allow one to claim."""

from core.evaluation.run import Run
from core.evaluation.tables import Row
from core.prediction.methods.paper import CAP, KNN
from core.stats.paired import PairedTests


def clearly_better(run: Run, row: Row, first: str, second: str) -> str | None:
    """The more informative method, if the paired intervals bear it out."""
    better = row.more_informative(first, second)
    clear = better and row.confusion(better).informative and PairedTests.of(*row.joint(first, second)).clear
    return better if clear else None


def rival(run: Run, method: str) -> str:
    """What a method is judged against: another estimate against KNN, and KNN or a rule against the CAP."""
    return KNN.name if method in run.pooled.auc and method != KNN.name else CAP.name
