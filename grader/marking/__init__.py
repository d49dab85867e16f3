"""Values → marks and feedback."""
