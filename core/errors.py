"""Failures that the user can do something about."""


class SaysoError(Exception):
    """Says what went wrong, then what to do. Shown as it is, with no traceback."""

    def __init__(self, problem: str, advice: str = "") -> None:
        super().__init__(f"{problem} {advice}".strip())
        self.problem = problem
        self.advice = advice


class DeadlineError(SaysoError):
    """Work was stopped because its time ran out."""
