"""Fits two weights to a recorded flock.

The recording is made here, so that the answer is known. A tracker's would serve as well.
"""

import flockwork
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

TRUE_WEIGHTS = (0.45, 0.2)
BIRDS, GAP = 300, 3


def flock(weights: tuple[float, float], spawn: dict[str, object]) -> flockwork.Simulation:
    cohesion, alignment = weights
    rules = {"cohesion": {"weight": cohesion}, "alignment": {"weight": alignment}, "separation": {}}
    return flockwork.Simulation({"flocks": {"birds": {"spawn": spawn, **rules}}})


recording = flock(TRUE_WEIGHTS, {"count": BIRDS}).record(10 * GAP, every=GAP)
positions, velocities = (
    np.column_stack([recording[name] for name in names]).reshape(-1, BIRDS, 3).astype(np.float64)
    for names in (("x", "y", "z"), ("vx", "vy", "vz"))
)
velocities += np.random.default_rng(1).normal(0, 0.02, velocities.shape)


def errors(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Flocks are chaotic, so each frame is predicted from the one before it."""
    predicted = []
    for start, velocity in zip(positions[:-1], velocities[:-1], strict=True):
        sim = flock((weights[0], weights[1]), {"positions": start, "velocities": velocity})
        sim.step(GAP)
        predicted.append(sim.velocities)
    return np.ravel(np.array(predicted, np.float64) - velocities[1:])


# The engine's numbers have 32 bits, so the steps for the slopes must not be tiny.
fitted = least_squares(errors, [0.3, 0.5], bounds=(0, 2), diff_step=[0.01, 0.01]).x
print(f"cohesion {fitted[0]:.3f} and alignment {fitted[1]:.3f}; the truth is {TRUE_WEIGHTS}")
assert np.allclose(fitted, TRUE_WEIGHTS, rtol=0.05)
