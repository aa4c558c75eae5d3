"""The views of WMIL."""
