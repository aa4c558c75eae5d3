"""Time and memory to read a 9 MB MOT file, beside `pandas.read_csv` on the same file. Each runs in a new process."""

import subprocess
import sys
import tempfile
from pathlib import Path

MEASURE = """
import resource, sys, time, tracking
from tracking import read_boxes
def peak(): return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
before, start = peak(), time.process_time()
{}
print(time.process_time() - start, peak() - before, peak())
"""
READERS = {
    "read_boxes": "read_boxes(sys.argv[1], target=7)",
    "pandas": "import pandas; pandas.read_csv(sys.argv[1], header=None)",
}
WRITE = """
import sys, numpy as np
random, count, decimals = np.random.default_rng(0), int(sys.argv[2]), int(sys.argv[3])
ids, frames = np.divmod(np.arange(count), 1000)
boxes = random.uniform((1, 1, 20, 40), (1800, 900, 120, 200), (count, 4)).round(decimals)
rows = np.column_stack([frames + 1, ids + 1, boxes, np.ones((count, 2)), random.random(count).round(5)])
np.savetxt(sys.argv[1], rows, "%g", ",")
"""


def python(code: str, *arguments: object) -> str:
    """A child's peak memory starts from its parent's, so this process does no work itself."""
    return subprocess.check_output([sys.executable, "-c", code, *map(str, arguments)], text=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "gt.txt"
        for title, rows, decimals in (("whole pixels", 270_000, 0), ("two decimals", 200_000, 2)):
            python(WRITE, path, rows, decimals)
            print(f"{path.stat().st_size / 1e6:.1f} MB, {title}")
            seconds = {}
            for name, code in READERS.items():
                seconds[name], added, peak = map(float, python(MEASURE.format(code), path).split())
                print(f"  {name}: {seconds[name]:.2f} s of CPU, {added:.0f} MB added, {peak:.0f} MB in all")
            print(f"  {seconds['read_boxes'] / seconds['pandas']:.1f} times as long as pandas")


if __name__ == "__main__":
    main()
