"""Exact random access to the frames of a video."""
