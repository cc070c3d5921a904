"""Owners, their tokens and limits, and console sessions."""
