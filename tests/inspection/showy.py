"""A plug-in that shows one value of every kind, scores boxes, and brings a view of its own."""

import numpy as np
import plotly.graph_objects as go

import tracking
from tracking.figures import Explanation, Panel, View
from tracking.geometry import Box, centers

RESPONSE = np.arange(12.0).reshape(2, 6) / 4


def brightness(focus):
    means = focus.pixels.mean(axis=(0, 1))
    return Panel(f"The channels of frame {focus.number}.", f"R = {means[0]:.0f}", go.Figure(go.Bar(y=means)))


class Showy(tracking.Tracker):
    """Moves one pixel to the right on each frame, though it scores best 30 pixels below."""

    explanation = Explanation(
        views={"brightness": View("Brightness", brightness), "broken": View("Broken", lambda focus: 1 / 0)}
    )

    def start(self, frame, box, random):
        self.box = box
        return tracking.Step(box)

    def advance(self, frame, random):
        self.box = self.box._replace(x=self.box.x + 1)
        self.show("response", RESPONSE * self.index, box=Box(60, 40, 120, 60))
        self.show("left edge", self.box.x)
        self.show("profile", frame.mean(axis=(0, 2)))
        self.show("template", frame[:40, :60])
        self.show("bright", frame.mean(axis=2) > 140)
        if self.index % 2:
            self.show("candidates", [self.box, self.box._replace(x=self.box.x + 40)])
        return tracking.Step(self.box)

    def score(self, frame, boxes):
        return -np.hypot(*(centers(boxes) - self.box.center - (1, 30)).T) / 10
