"""The REST API under /v1, with one module for each resource. `api.app` includes their routers."""
