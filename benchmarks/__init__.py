"""Speed and memory, measured through the real commands. Run each from the checkout with `python -m`."""
