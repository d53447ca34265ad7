"""The form, and the result that follows every answer."""
