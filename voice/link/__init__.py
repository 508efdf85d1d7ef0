"""The microphone and speaker, carried over SSH."""
