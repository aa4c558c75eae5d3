"""Runs as files: video, GIF, a picture of one frame, and a report that opens offline."""
