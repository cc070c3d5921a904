"""Terminal output: formats, tables and the text of values."""
