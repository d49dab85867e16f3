"""Each thing that an instructor does, once, with its guards. The command line and the service only parse and show."""
