"""Marks → a database, and back."""
