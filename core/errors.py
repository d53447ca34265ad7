class UserError(Exception):
    """Something the user can put right. Its message names the cause and is shown as it is.

    The message may quote client data, so it is never logged.
    """


class CancelledError(Exception):
    """Raised by a progress callback to stop the work that called it."""
