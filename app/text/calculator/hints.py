"""The calculator's small print, and what it says of saved scenarios."""

TERMS = (
    "A case has what the test looks for. The base rate is the share who are cases, sensitivity the share of"
    " cases who test positive, and specificity the share of non-cases who test negative."
)
INDEPENDENT = "For independent tests. If two read the same items, use Two related tests."
PHI = "Phi, from −1 to 1. At 0 the tests are independent."
CLINIC_CASE = "A case is a client with a positive outcome."
DISUTILITIES = "How bad each outcome is, on one scale for everyone: higher is worse."
NEW_TEST = "A new test, independent of whatever gave the probability above."
FAULT = "Something went wrong in RehabLens, so there is no result."
SHARED = "Everyone in this clinic can open it, so name no client."
NONE_SAVED = "Nothing is saved yet."
REMOVING = "“{name}” will go from this list, for everyone in the clinic."
TOO_RARE = "One group is too rare to draw."
NO_SWEEP = "No correlation can change the result with these figures."
