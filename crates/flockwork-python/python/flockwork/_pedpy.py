"""Handing a recording to PedPy."""

from typing import TYPE_CHECKING, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    import pedpy  # type: ignore[import-untyped, import-not-found, unused-ignore]


class Table(Protocol):
    def __getitem__(self, column: str, /) -> ArrayLike: ...


def to_pedpy(recording: Table, plane: Literal["xy", "xz"] | None = None) -> "pedpy.TrajectoryData":
    """Turns the columns of `Simulation.record`, or a DataFrame of them, into PedPy's trajectories.

    The first recorded tick is frame 0. `plane` names the two axes that become PedPy's x and y. It
    is needed only unless all y or all z are 0.
    """
    import pandas  # type: ignore[import-untyped, import-not-found, unused-ignore]
    import pedpy

    ticks, times, ids, x, y, z = (
        np.asarray(recording[name]) for name in ("tick", "time", "id", "x", "y", "z")
    )
    moments = np.unique(ticks)
    if len(moments) < 2:
        raise ValueError("PedPy needs a recording of at least two ticks")
    if plane is None and not (y.any() and z.any()):
        plane = "xz" if z.any() else "xy"
    if plane not in ("xy", "xz"):
        raise ValueError('say which axes are the ground, with `plane="xy"` or `plane="xz"`')
    frames = (ticks - moments[0]) // np.gcd.reduce(np.diff(moments))
    ground = {"x": x.astype(np.float64), "y": (y if plane == "xy" else z).astype(np.float64)}
    table = pandas.DataFrame(
        {"id": ids.astype(np.int64), "frame": frames.astype(np.int64), **ground}
    )
    return pedpy.TrajectoryData(
        data=table.drop_duplicates(["id", "frame"], ignore_index=True),
        frame_rate=float(frames.max() / np.ptp(times)),
    )
