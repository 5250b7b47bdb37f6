"""The one error that is the user's to mend."""


class InputError(ValueError):
    """A bad file, setting or argument. The message names the cause, and is shown without a traceback."""
