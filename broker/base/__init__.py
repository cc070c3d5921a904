"""Errors, names, times and document parsing. These import nothing else of the project."""
