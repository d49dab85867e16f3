"""The kernel's side: what Linux is told to refuse a child."""
