"""What both papers' trackers share: the search region, particles, and the test for a lost target."""
