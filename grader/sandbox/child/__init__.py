"""The child's side: the processes that run a hand-in, and the warm parent that forks them."""
