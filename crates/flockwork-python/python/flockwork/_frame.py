"""The rows that a recording has for one tick."""

import numpy as np

from . import _core
from ._values import Columns


def frame_of(run: _core.Run) -> Columns:
    now = run.frame()
    count = len(now["ids"])
    frame: Columns = {
        "tick": np.full(count, now["tick"]),
        "time": np.full(count, now["time"]),
        "id": now["ids"],
        "flock": np.array(now["names"])[now["flocks"]],
    }
    arrays = [("", 3, now["positions"]), ("v", 3, now["velocities"])]
    arrays += [(name + "." * (width > 1), width, it) for name, width, it in now["states"]]
    for name, width, numbers in arrays:
        names = [name + axis for axis in "xyz"] if width > 1 else [name]
        frame.update(zip(names, numbers.reshape(-1, width).T, strict=True))
    return frame
