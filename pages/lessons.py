"""Lessons: how do I teach or learn this?"""

from tracking.ui import state
from tracking.ui.inspection import panels
from tracking.ui.lessons.common import EDITING, MARKING, shelf
from tracking.ui.lessons.contents import contents
from tracking.ui.lessons.editing import edit
from tracking.ui.lessons.marking import check_class
from tracking.ui.lessons.teaching import teach
from tracking.ui.notices import problems

panels.styles()
link, mode, lesson = state.linked("lesson"), state.linked("mode"), None
if link:
    with problems():
        lesson = shelf().find(link)

if lesson and mode == EDITING and shelf().owns(link):
    edit(lesson)
elif lesson:
    teach(lesson)
elif mode == MARKING:
    check_class()
else:
    contents()
