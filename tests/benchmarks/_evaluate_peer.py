"""The evaluation as an analyst would script it, with pandas and scikit-learn. Usage: COHORT INSTRUMENT.

It does a little less than ours: it checks nothing in the file, and cuts ties at the 20th neighbour.
"""

import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

Z = 1.959964


def wilson(count, total):
    centre = (count + Z**2 / 2) / (total + Z**2)
    half = Z * np.sqrt(count * (total - count) / total + Z**2 / 4) / (total + Z**2)
    return count / total, centre - half, centre + half


def ratio(a, m, b, n):
    return a / m / (b / n) * np.exp(np.array([0, -Z, Z]) * np.sqrt(1 / a - 1 / m + 1 / b - 1 / n))


def delong(group):
    below = group.estimate.rank() - group.groupby("outcome").estimate.rank()
    good, bad = below[group.outcome], below[~group.outcome]
    half = Z * np.sqrt((good / len(bad)).var() / len(good) + (bad / len(good)).var() / len(bad))
    return good.mean() / len(bad) + np.array([0, -half, half])


def main(cohort, instrument):
    instrument, data = tomllib.loads(Path(instrument).read_text("utf-8")), pd.read_csv(cohort)
    items = pd.DataFrame({i["id"]: data[i["id"]].isin(map(int, i["present"])) for i in instrument["items"]})
    conditions = [items[c["of"]].sum(axis=1) >= c["at_least"] for c in instrument["protocol"]["conditions"]]
    data = data.assign(outcome=data.outcome == 1, cap=np.all(conditions, axis=0), knn=False, estimate=0.0)
    answers = items.to_numpy(np.float32)
    for region in data.region.unique():
        held = (data.region == region).to_numpy()
        model = KNeighborsClassifier(20, algorithm="brute", n_jobs=-1).fit(
            answers[~held], data.outcome[~held]
        )
        data.loc[held, "estimate"] = estimate = model.predict_proba(answers[held])[:, 1]
        data.loc[held, "knn"] = estimate >= data.outcome[~held].mean()
    rows = []
    for region, group in [*data.groupby("region"), ("(all)", data)]:
        for method in ("cap", "knn"):
            tn, fn, fp, tp = np.bincount(2 * group[method] + group.outcome)
            rates = (*wilson(fp, fp + tn), *wilson(fn, tp + fn))
            ratios = (*ratio(tp, tp + fn, fp, fp + tn), *ratio(fn, tp + fn, tn, fp + tn))
            rows.append(
                [region, method, tp, fp, fn, tn, *rates, *ratios, *(delong(group) if method == "knn" else ())]
            )
    pd.DataFrame(rows).to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
