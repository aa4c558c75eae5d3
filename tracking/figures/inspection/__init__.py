"""The views of a tracker's internals. Each is a function that returns a figure, and a panel that explains it."""
