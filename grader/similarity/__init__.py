"""Hand-ins → pairs that share code or unusual wrong answers. It reads the gradebook, and never changes it."""
