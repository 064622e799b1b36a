"""Races Mesa's own boids example against the same flock here, on one thread each.

Both start from the state that Mesa draws. Only the steps are timed, and the two take turns.
"""

import math
import statistics
import time
from collections.abc import Callable
from typing import Any

import flockwork
import numpy as np
from mesa.examples.basic.boid_flockers.model import (  # type: ignore[import-untyped, import-not-found, unused-ignore]
    BoidFlockers,
)

# Mesa's rule at its defaults. It has one step for each unit of time.
RULE = {
    "mean": {"turn": "offset * (0.03 - if(distance < 2, 0.015, 0)) + 0.05 * other.velocity"},
    "velocity": "if(count > 0, unit(self.velocity + turn), self.velocity)",
}
DIFFERENCES = """\
The rule is the same, written as a formula. The models differ in two ways:
- Mesa moves its boids one by one in a random order, so each sees some that have moved already.
  Here all see the state from before the tick.
- Mesa's numbers have 64 bits, and those here have 32.
The built-in cohesion, alignment and separation are other rules: they weigh neighbors by distance,
share a budget by priority, and have inertia."""


def pair(count: int, seed: int) -> tuple[Any, flockwork.Simulation]:
    """Both models, as dense as Mesa's default of 100 boids in a square of 100."""
    side = 10 * math.sqrt(count)
    theirs = BoidFlockers(population_size=count, width=side, height=side, seed=seed)
    positions, velocities = zip(*((it.position, it.direction) for it in theirs.agents), strict=True)
    boids = {
        "spawn": {"positions": positions, "velocities": velocities},
        "perception": {"range": 10},
        "motion": {"max_speed": 2, "response_time": 0, "max_acceleration": math.inf},
        "mesa": {},
    }
    world = {"space": "xy", "dt": 1, "bounds": {"kind": "wrap", "min": [0, 0], "max": [side, side]}}
    scenario = {"world": world, "behaviors": {"mesa": RULE}, "flocks": {"boids": boids}}
    return theirs, flockwork.Simulation(scenario, threads=1)


def milliseconds(step: Callable[[], object]) -> float:
    start = time.perf_counter()
    step()
    return 1e3 * (time.perf_counter() - start)


def main() -> None:
    for count, steps in [(100, 100), (1000, 20), (10_000, 5)]:
        theirs, ours = pair(count, 1)
        turns = [(milliseconds(theirs.step), milliseconds(ours.step)) for _ in range(steps)]
        slow, fast = map(statistics.median, zip(*turns, strict=True))
        print(f"{count:6} boids: Mesa {slow:.1f} ms, here {fast:.3f} ms, {slow / fast:.0f}x")

    orders, gaps = [], []
    for seed in range(20):
        theirs, ours = pair(100, seed)
        for step in range(200):
            theirs.step()
            ours.step()
            directions = np.array([it.direction for it in theirs.agents])
            if step == 0:
                gaps.append(np.median(np.linalg.norm(directions - ours.velocities[:, :2], axis=1)))
        orders.append([float(np.linalg.norm(directions.mean(0))), ours.metrics()["polarization"]])
    (slow, fast), errors = np.mean(orders, 0), np.std(orders, 0, ddof=1) / math.sqrt(len(orders))
    print(f"after one step, the median boid's directions lie {np.mean(gaps):.4f} apart")
    print(f"polarization after 200: Mesa {slow:.2f}, here {fast:.2f}, each ± {errors.max():.2f}")
    print(DIFFERENCES)


if __name__ == "__main__":
    main()
