"""The trackers that the papers compare with."""
