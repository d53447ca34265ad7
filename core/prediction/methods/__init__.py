"""Every way of predicting the outcome, by name."""

from core.prediction.methods.logistic import LOGISTIC
from core.prediction.methods.paper import CAP, KNN
from core.prediction.methods.prototypes import PROTOTYPES
from core.prediction.methods.rule import RULE
from core.prediction.methods.weighted import WEIGHTED

METHODS = {each.name: each for each in (CAP, KNN, WEIGHTED, PROTOTYPES, RULE, LOGISTIC)}
DEFAULT_METHODS = (CAP.name, KNN.name)
