"""A tracker and clips small enough that each failure is built, not found."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

import tracking
from tracking.geometry import Box, crop
from tracking.trackers.parameters import Parameters, parameter
from tracking.trackers.protocol import Event, Status, Step

FRAMES, SIDE, TROUBLE = 50, 16, 20
WIDTH, HEIGHT = 160, 64


@dataclass(frozen=True)
class Settings(Parameters):
    reach: int = parameter(2, low=2, high=16, help="Pixels searched each way.")
    rate: float = parameter(0.05, low=0, high=1, help="How fast the template changes.")
    learning: bool = parameter(True, help="Whether it changes at all.")
    lost_below: float = parameter(-1.0, low=-1, high=0, fixed=True, help="Under this score the box is held.")
    mistaught: int = parameter(0, low=0, high=99, fixed=True, help="The frame on which it learns the ground behind.")


class Blind(tracking.Tracker):
    """Matches a template, draws no random numbers, and tells nothing but its box."""

    parameters_type = Settings

    def start(self, frame, box, random):
        self.box, self.template = box, self._look(frame, box)
        return Step(box)

    def advance(self, frame, random):
        settings = self.parameters
        steps = {*range(-2, 3), *range(-settings.reach, settings.reach + 1, 4)}
        shifts = product(sorted(steps), (-1, 0, 1))
        boxes = np.array([(self.box.x + x, self.box.y + y, *self.box[2:]) for x, y in shifts]) + self._jitter(random)
        scores = self._scores(frame, boxes)
        self._tell("candidates", boxes)
        if scores.max() < settings.lost_below:
            return Step(self.box, 0, Status.LOST, events=(Event.PAUSED,))
        self.box = Box(*boxes[scores.argmax()].tolist())
        if not settings.learning:
            return Step(self.box, events=(Event.PAUSED,))
        wrong = self.index == settings.mistaught
        example = self.box._replace(x=self.box.x - 14) if wrong else self.box
        self._tell("positives", [example])
        self.template = self.template + (1 if wrong else settings.rate) * (self._look(frame, example) - self.template)
        return Step(self.box)

    def _scores(self, frame, boxes):
        return np.array([-np.abs(self._look(frame, Box(*box)) - self.template).mean() for box in boxes])

    def _look(self, frame, box):
        return crop(frame, box, (8, 8)) / 255

    def _jitter(self, random):
        return 0

    def _tell(self, name, boxes):
        pass


class Scoring(Blind):
    def score(self, frame, boxes):
        return self._scores(frame, boxes)


class Telling(Scoring):
    """Also shows its candidates and examples, and draws random numbers."""

    def _jitter(self, random):
        return np.r_[random.uniform(-0.3, 0.3, 2), 0, 0]

    def _tell(self, name, boxes):
        self.show(name, np.array(boxes, float))


def texture(seed, width, height, low, high):
    cells = np.random.default_rng(seed).integers(low, high, (height // 4, width // 4, 3), np.uint8)
    return cv2.resize(cells, (width, height), interpolation=cv2.INTER_CUBIC)


def film(folder, trouble):
    """A red square crosses a green field, and from frame 20 on one thing goes wrong."""
    ground, target = texture(0, WIDTH, HEIGHT, (0, 90, 0), (60, 150, 60)), texture(1, SIDE, SIDE, (150, 0, 0), 255)
    boxes = []
    for index in range(FRAMES):
        frame, late = ground.copy(), max(index - TROUBLE + 1, 0)
        side = min(SIDE + 2 * late, 44) if trouble == "growth" else SIDE
        x, y = 24 + 2 * index + 14 * (trouble == "leap" and late > 0) - side // 2, 32 - side // 2
        look = cv2.resize(target, (side, side))
        if trouble == "twin":
            frame[y : y + SIDE, 66 : 66 + SIDE] = target
            look = (look * (1 - 0.3 * (index > 10))).astype(np.uint8)
        if trouble == "dimming" and late:
            look = (look * 0.7).astype(np.uint8)
        frame[y : y + side, x : x + side] = look[:, : WIDTH - x]
        if trouble == "pole":
            frame[:, 70:94] = texture(2, 24, HEIGHT, (90, 0, 150), (150, 60, 255))
        frame ^= np.random.default_rng(index).integers(0, 4, frame.shape, np.uint8)
        cv2.imwrite(str(folder / f"{index:03}.png"), frame[..., ::-1])
        boxes.append((x, y, side, side))
    return tracking.open_sequence(folder).with_truth(boxes)
