"""The error that users see."""


class UserError(Exception):
    """A problem that the user can fix. The message is one line, and quotes no text from a trace."""
