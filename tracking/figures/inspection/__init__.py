"""What Inspect can show of any tracker, and the door through which a tracker adds views of its own."""
