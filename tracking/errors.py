"""The error that bad input raises."""


class InputError(ValueError):
    """Something that the user supplied cannot be used. The message is one line and names the cause."""


class TrackerError(InputError):
    """A tracker raised an exception, or returned what is no valid step."""


class ReplayError(TrackerError):
    """A tracker, replayed, did not do what it did in the run."""


def one_line(error: BaseException) -> str:
    text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return text.partition("\n")[0].removesuffix(": ")
