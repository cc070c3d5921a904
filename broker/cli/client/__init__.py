"""The REST client. It prints nothing, and knows nothing of options or exit codes."""
