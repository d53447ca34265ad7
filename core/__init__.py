"""The method: instruments, the CAP, KNN, outcomes, evaluation and Bayes. No Qt and no SQL."""

VERSION = "1.0.0"
