"""The steps of migration 0002. Like the migration itself, they are never edited once they are released."""
