"""Every way of predicting the outcome, by name. A new one needs only its line here."""

# isort: off
from core.prediction.methods.base import Method
from core.prediction.methods.paper import CAP, KNN
from core.prediction.methods.weighted import WEIGHTED as WEIGHTED
from core.prediction.methods.prototypes import PROTOTYPES as PROTOTYPES
from core.prediction.methods.rule import RULE as RULE
from core.prediction.methods.logistic import LOGISTIC as LOGISTIC

METHODS = {each.name: each for each in list(globals().values()) if isinstance(each, Method)}
DEFAULT_METHODS = (CAP.name, KNN.name)
