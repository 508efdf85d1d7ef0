"""The full-screen app. It sends commands and draws events."""
