"""The views of MKB."""
