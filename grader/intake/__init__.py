"""Files → hand-ins."""
