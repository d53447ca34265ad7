"""KNN, fit and predict, against faiss, scikit-learn and R's class::knn.

Ours starts from packed words and counts every tie. Each peer gets its own best input format, made
beforehand, and stops at 20 neighbours.
"""

import shutil
import subprocess
from fractions import Fraction

import faiss
import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from core.prediction.knn import Knn
from core.records.synthetic.cohorts import synthetic_cohort
from tests.benchmarks.timing import Result, best_of

K = 20
FOLD, COHORT, LARGE = (2_500, 3_090), (24_724, 24_724), (250_000, 31_000)
# A peer's brute force is linear in the queries, so on the largest size it is timed on this many and scaled.
SAMPLED = 3_100


def clinical(rows):
    table = synthetic_cohort(rows, seed=11).assessments
    return table.present, table.outcome == 1, 19


def uniform(bits):
    def draw(rows):
        random = np.random.default_rng(11)
        return random.integers(2**bits, size=rows, dtype=np.uint64), random.random(rows) < 0.27, bits

    return draw


def columns(words, bits):
    return (words[:, None] >> np.arange(bits, dtype=np.uint64) & np.uint64(1)).astype(np.float32)


def with_faiss(cases, outcome, queries, bits):
    # faiss is several times quicker on codes of 32 or 64 bits than on 24.
    word = np.uint32 if bits <= 32 else np.uint64
    known, asked = (words.astype(word).view(np.uint8).reshape(len(words), -1) for words in (cases, queries))

    def work():
        index = faiss.IndexBinaryFlat(8 * known.shape[1])
        index.add(known)
        return outcome[index.search(asked, K)[1]].mean(axis=1) >= 0.27

    return best_of(work, budget=5)


def with_sklearn(cases, outcome, queries, bits):
    known, asked = columns(cases, bits), columns(queries[:SAMPLED] if len(cases) > 10**5 else queries, bits)
    model = KNeighborsClassifier(K, algorithm="brute", n_jobs=-1)
    return (
        best_of(lambda: model.fit(known, outcome).predict_proba(asked), budget=3) * len(queries) / len(asked)
    )


def with_r(cases, outcome, queries, bits, folder):
    np.savetxt(folder / "cases.txt", np.column_stack([outcome, columns(cases, bits)]), fmt="%d")
    np.savetxt(folder / "queries.txt", columns(queries, bits), fmt="%d")
    script = f"""
        a <- as.matrix(read.table("cases.txt")) + 0; b <- as.matrix(read.table("queries.txt")) + 0
        cat(min(replicate(3, system.time(class::knn(a[, -1], b, factor(a[, 1]), k = {K}, prob = TRUE))[3])))
    """
    return float(subprocess.check_output(["Rscript", "-e", script], cwd=folder))


def measure(folder):
    for kind, draw in {"clinical": clinical, "uniform": uniform(19), "64 uniform items": uniform(64)}.items():
        for size in (FOLD, COHORT, LARGE):
            words, outcome, bits = draw(sum(size))
            yield from compare(
                kind, size, (words[: size[0]], outcome[: size[0]], words[size[0] :], bits), folder
            )


def compare(kind, size, data, folder):
    cases, outcome, queries, bits = data
    work = f"{size[0]:,} × {size[1]:,}, {kind}"
    with threadpool_limits(1, "blas"):  # as the program sets it
        ours = best_of(
            lambda: Knn(cases, outcome, bits).vote(queries).reach(Fraction(27, 100)), repeats=15, budget=5
        )
    if kind != "clinical":
        yield Result(work, ours, with_sklearn(*data), "scikit-learn", at_least=1)
        yield Result(work, ours, with_faiss(*data), "faiss")
    elif size == FOLD:
        yield Result(work, ours, with_faiss(*data), "faiss", at_least=2)
        yield Result(work, ours, with_sklearn(*data), "scikit-learn", at_least=2)
        if shutil.which("Rscript"):
            yield Result(work, ours, with_r(*data, folder), "R", at_least=2)
    else:
        yield Result(work, ours, with_faiss(*data), "faiss", at_least=20 if size == COHORT else 200)
