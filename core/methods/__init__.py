"""Every way of predicting the outcome, by name."""

from core.methods.logistic import LOGISTIC
from core.methods.paper import CAP, KNN
from core.methods.prototypes import PROTOTYPES
from core.methods.rule import RULE
from core.methods.weighted import WEIGHTED

METHODS = {method.name: method for method in (CAP, KNN, WEIGHTED, PROTOTYPES, RULE, LOGISTIC)}
DEFAULT_METHODS = (CAP.name, KNN.name)
