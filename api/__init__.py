"""The HTTP layer: it parses a request, authorizes it, calls a service and renders the result."""
