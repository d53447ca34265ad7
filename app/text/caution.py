"""What goes on every page that gives a client's estimate."""

CAUTION = (
    "The estimate says how past clients fared, not what therapy would do. It supports a clinician's "
    "judgement and does not replace it."
)
