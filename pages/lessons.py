"""Lessons: how do I teach or learn this?"""

from tracking.ui import lessons
from tracking.ui.inspection import panels

panels.styles()
if lesson := lessons.chosen_lesson():
    lessons.teach(lesson)
else:
    lessons.contents()
