"""Tools that the user adds."""
