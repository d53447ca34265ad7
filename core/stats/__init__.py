"""2×2 tables, intervals, paired tests, ROC and costs."""
