"""From intents to steps: by rule where the request is clear, and by the model where it is not."""
