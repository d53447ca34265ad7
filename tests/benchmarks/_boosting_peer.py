"""Gradient boosting on the raw answers, as an analyst would script it. Usage: COHORT INSTRUMENT.

Each region is predicted from the others. It prints the pooled AUC, and checks nothing in the file.
"""

import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score


def with_outcomes(data, instrument):
    """Given outright, or else from each client's second assessment."""
    outcome = instrument["outcome"]
    if (column := outcome.get("column", "outcome")) in data:
        data = data[
            data[column].isin(map(int, outcome.get("positive", ["1"]) + outcome.get("negative", ["0"])))
        ]
        return data.assign(good=data[column].isin(map(int, outcome.get("positive", ["1"]))))
    data = data.assign(score=data[[item for (item,) in instrument["scale"]["terms"]]].sum(axis=1))
    gain = data.groupby("client_id").score.shift(-1) - data.score
    return data.assign(good=gain >= outcome["follow_up"]["least_change"])[gain.notna()]


def main(cohort, instrument):
    instrument = tomllib.loads(Path(instrument).read_text("utf-8"))
    items, region = (
        [i["id"] for i in instrument["items"]],
        instrument.get("columns", {}).get("region", "region"),
    )
    data = with_outcomes(pd.read_csv(cohort, encoding="latin1", low_memory=False), instrument).dropna(
        subset=items
    )
    raw = np.column_stack(
        [data[i] if pd.api.types.is_numeric_dtype(data[i]) else pd.factorize(data[i])[0] for i in items]
    )
    estimate = np.zeros(len(data))
    for name in data[region].unique():
        held = (data[region] == name).to_numpy()
        model = HistGradientBoostingClassifier(max_iter=250, max_depth=4, learning_rate=0.05, random_state=0)
        estimate[held] = model.fit(raw[~held], data.good[~held]).predict_proba(raw[held])[:, 1]
    print(roc_auc_score(data.good, estimate))


if __name__ == "__main__":
    main(*sys.argv[1:])
