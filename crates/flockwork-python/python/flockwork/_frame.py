"""The rows of a recording, and the memory that they take."""

import numpy as np

from . import _core
from ._values import Columns

# What Python takes for each array, besides its numbers.
ARRAY_BYTES = 200


def check_room(frame: Columns, count: int, taken: int) -> None:
    """Checks that the process can hold `count` more frames like this one, beside `taken` bytes."""
    # The frames are joined in the end, for which they are held twice.
    needed = min(2 * (count * size_of(frame) + taken), 2**64 - 1)
    try:
        _core.Run.check_memory("the recording", needed)
    except ValueError as error:
        help = "record fewer `ticks`, raise `every`, or `export` to a file"
        raise ValueError(f"{error}\nhelp: {help}") from None


def size_of(frame: Columns) -> int:
    return sum(column.nbytes + ARRAY_BYTES for column in frame.values())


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
