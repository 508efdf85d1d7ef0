"""From a request's words to what is wanted."""
