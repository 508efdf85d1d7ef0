"""Roles, planning, model clients and the engine that runs a turn."""
