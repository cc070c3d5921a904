"""What each process sets up once: the context, and background work."""
