"""The one error that butfor raises on purpose."""


class ButforError(Exception):
    """A mistake that the user can mend. The message names the cause and is shown on its own."""
