from .scene import DEMOS as DEMOS
from .scene import Demo as Demo
from .scene import Scene as Scene
from .scene import open_scene as open_scene
from .scene import read_scene as read_scene
