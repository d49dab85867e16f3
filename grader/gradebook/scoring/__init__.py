"""Records and students → standings, as pure functions."""
