"""The one error that bad input raises."""


class InputError(ValueError):
    """Something that the user supplied cannot be used. The message is one line and names the cause."""
