"""The web service: pages and a JSON API over the same gradebook as the command line."""
