"""Herds sheep into a pen with a dog that Python steers, and draws the end as sheepdog.png."""

import flockwork
import numpy as np

PEN, PEN_RADIUS = np.array([40.0, 25.0, 0.0]), 9

sheep = {
    "spawn": {"count": 40, "radius": 12},
    "perception": {"range": 8},
    "motion": {"cruise_speed": 0, "max_speed": 3},
    "cohesion": {},
    "separation": {"range": 1.2},
    "flee": {"target": "dog", "radius": 9, "weight": 0.5},
}
dog = {"spawn": {"positions": [[-20, -15]]}, "motion": {"max_speed": 7}, "radius": 0.6}
angles = np.radians(np.arange(0, 360, 15))
pen = PEN[:2] + PEN_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
sim = flockwork.Simulation(
    {
        "world": {"space": "xy"},
        "flocks": {"dog": dog, "sheep": sheep},
        "paths": {"pen": {"points": pen, "closed": True}},
    }
)
is_sheep = sim.flocks == "sheep"

while np.linalg.norm(sim.positions[is_sheep] - PEN, axis=1).max() > PEN_RADIUS:
    # The dog gets behind the sheep that is farthest from the pen.
    herd, (place,) = sim.positions[is_sheep], sim.positions[~is_sheep]
    distances = np.linalg.norm(herd - PEN, axis=1)
    last = herd[distances.argmax()]
    behind = last + 5 * (last - PEN) / distances.max()
    sim.steer(sim.ids[~is_sheep], 2 * (behind - place))
    sim.step(5)
    assert sim.time < 300, "the dog has given up"

print(f"all {is_sheep.sum()} sheep are in the pen after {sim.time:.0f} s")
sim.render("sheepdog.png")
