"""The HTTP layer: it parses a request, authorises it, calls a service and renders the result."""
