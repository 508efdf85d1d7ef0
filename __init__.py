"""Sayso: a terminal assistant that you talk to."""
