"""Many hand-ins → their results, on this machine or on a cluster."""
