"""What the papers' trackers are composed of. A preset chooses the parts, and a fork can add one on any frame."""
