"""Small helpers for observing nights."""
