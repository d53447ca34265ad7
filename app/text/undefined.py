"""Why a figure is not defined. Each reason completes “not defined, because …”."""

from core.stats.undefined import Undefined

REASONS = {
    Undefined.NOBODY: "there is nobody to count",
    Undefined.NO_POSITIVE_OUTCOME: "nobody had a positive outcome",
    Undefined.NO_NEGATIVE_OUTCOME: "nobody had a negative outcome",
    Undefined.ONE_OUTCOME: "everyone had the same outcome",
    Undefined.NO_POSITIVE_CALL: "nobody was called positive",
    Undefined.NO_NEGATIVE_CALL: "nobody was called negative",
    Undefined.EXTREME_RATIO: "a likelihood ratio is 0, infinite or not defined",
    Undefined.NO_COSTS: "neither mistake costs anything",
    Undefined.ONE_ESTIMATE: "everyone had the same estimate",
    Undefined.ALL_ALIKE: "all cases are alike in this item, or in their outcome",
    Undefined.SEPARATED: "the estimates part the two outcomes completely",
    Undefined.TOO_FEW_GROUPS: "too few regions are large enough",
    Undefined.NO_CASES: "the counts hold no cases",
    Undefined.NO_NON_CASES: "the counts hold no non-cases",
    Undefined.NO_POSITIVE_TEST: "nobody tests positive",
    Undefined.NO_NEGATIVE_TEST: "nobody tests negative",
    Undefined.IMPOSSIBLE_RESULT: "with these figures nobody can get this result",
    Undefined.IMPOSSIBLE_FOR_ALL: "neither a case nor a non-case can get this result",
    Undefined.CONSTANT_TEST: "one of the tests always gives the same result in this group",
}
