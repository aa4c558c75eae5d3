"""Views of the parts that both papers' trackers are composed of."""
