"""What the assessment form says of a draft and its saving."""

FORKED = "Another window changed this draft. Both versions are kept, under My drafts."
BUSY = "The clinic is busy with a long change. The form goes on as soon as it is free."
STILL_TRYING = "{why} Your answers are still here, and RehabLens keeps trying to save them."
NOT_READY = "The result was not ready yet, so nothing was signed."
DISCARDING = "Its answers and note will be gone for good."
LEAVING_UNSAVED = "The assessment is not saved. If you leave now, its latest answers may be lost."
