"""The console's pages, with one module and one router for each resource."""
