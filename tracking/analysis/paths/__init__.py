"""A target's whole path from a few key frames: tracked both ways from each, joined, and marked where it is sure."""
