"""The frame rate of the videos that TrackLens writes, which the encoder and the player must agree on."""

from fractions import Fraction


def encoded_rate(fps: float) -> Fraction:
    """The frame rate that a file gets. Whoever turns its times into frame numbers must use this, and not `fps`."""
    return Fraction(fps).limit_denominator(1001)
