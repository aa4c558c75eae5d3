"""Functions for the workers to run."""

import os
import signal
import sys
import time
from pathlib import Path

from tracking import InputError


def wait_for(path, progress):
    while not Path(path).exists():
        progress(1, 2, "halfway")
        time.sleep(0.01)
    return os.getpid()


def hang(progress):
    progress(1, 2, os.getpid())
    time.sleep(600)


def has_imported(module):
    return module in sys.modules


def interrupt():
    signal.raise_signal(signal.SIGINT)
    return "unmoved"


def refuse():
    raise InputError("That box is too small.")


def die_once(marker):
    if not Path(marker).exists():
        Path(marker).touch()
        os._exit(1)
    print("Printing does no harm.")
    return "second try"
