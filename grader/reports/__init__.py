"""Marks → terminal, HTML and exports."""
