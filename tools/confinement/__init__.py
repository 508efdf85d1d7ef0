"""Running a command so that it can do no harm outside the workspace."""
