"""Every way of predicting the outcome, by name."""

from core.methods.paper import CAP, KNN

METHODS = {method.name: method for method in (CAP, KNN)}
DEFAULT_METHODS = (CAP.name, KNN.name)
