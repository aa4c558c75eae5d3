"""The picture on each step of an algorithm's diagram."""

import numpy as np

from tracking.exports.canvas import Canvas
from tracking.figures.inspection.diagram import SLATE_COLOR
from tracking.figures.inspection.panel import Card, Focus
from tracking.figures.inspection.sheet import data_address
from tracking.figures.shapes import Picture
from tracking.geometry import Box

CARD_SIZE = 320, 180


def card_picture(card: Card, focus: Focus) -> str:
    scale = max(card.window.w / CARD_SIZE[0], card.window.h / CARD_SIZE[1])
    window = Box.around(*card.window.center, scale * CARD_SIZE[0], scale * CARD_SIZE[1])
    pixels = focus.pixels if card.picture is None else card.picture
    canvas = Canvas(np.full_like(pixels, SLATE_COLOR, shape=(1, 1, 3)), CARD_SIZE, window)
    canvas.pen = 1.5  # It is shown at little over half its size.
    canvas.draw([Picture(pixels, Box(0, 0, *pixels.shape[1::-1]), smooth=True), *card.shapes])
    return data_address(canvas.pixels)
