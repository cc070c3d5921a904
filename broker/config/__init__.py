"""Settings, feature gates, and the files that ship with the package."""
