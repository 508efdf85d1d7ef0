"""Recording changes and taking them back."""
