"""Running a broker: the list of background jobs, retention, monitoring, readiness and backups."""
