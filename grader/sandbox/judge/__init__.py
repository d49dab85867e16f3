"""The judge's side: it starts children, meters them, and trusts nothing that they send."""
