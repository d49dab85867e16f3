"""What a course's staff have stored: `storage` only adds, and `people` and `scoring` work out what follows."""
