"""Conversations, facts and the index over them."""
