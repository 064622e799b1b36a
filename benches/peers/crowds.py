"""Races `orca` against RVO2 and `pedestrian` against JuPedSim, on one thread each.

Usage: crowds.py FLOCKWORK

Agents start on a jittered square grid, and all the contenders of a race start from one state. Only
the steps are timed. The contenders take turns, and each ratio is the median over the turns.
"""

import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

Point = tuple[float, float]

AGENTS = 10_000
WARMUP, STEPS, TURNS = 50, 100, 5

# The settings of RVO2's circle example. Each agent heads for the opposite side of the crowd.
ORCA = """
world.dt = 0.25
[flocks.agents]
spawn = { file = "start.csv", read = "goal" }
radius = 1.5
motion = { cruise_speed = 1, max_speed = 2, response_time = 0, max_acceleration = inf }
seek.target = "goal"
orca = { horizon = 10, obstacle_horizon = 10, range = 15, nearest = 10 }
"""
ORCA_SPACING = 5.0

# Two people per square meter in a hall, on their way to its eastern end.
PEDESTRIAN = """
world.dt = 0.01
obstacles.hall = { shape = "polyline", points = WALLS }
[flocks.people]
spawn.file = "start.csv"
radius = 0.14
motion.cruise_speed = 1.34
navigate.target = TARGET
pedestrian = {}
"""
PEDESTRIAN_SPACING = math.sqrt(0.5)


def grid(count: int, spacing: float) -> list[Point]:
    rng, side = random.Random(1), math.ceil(math.sqrt(count))

    def place(line: int) -> float:
        return spacing * (line - (side - 1) / 2 + rng.uniform(-0.15, 0.15))

    return [(place(number % side), place(number // side)) for number in range(count)]


def hall(count: int) -> tuple[list[Point], Point]:
    """The corners of the hall around this many people, and where they are going."""
    half = PEDESTRIAN_SPACING * (math.sqrt(count) / 2 + 1)
    return [(-half, -half), (3 * half, -half), (3 * half, half), (-half, half)], (2.9 * half, 0)


def median_step(step: Callable[[], object], prepare: Callable[[], None] = lambda: None) -> float:
    times = []
    for _ in range(WARMUP + STEPS):
        prepare()
        start = time.perf_counter()
        step()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[WARMUP:])


def rvo2() -> float:
    import pyrvo  # type: ignore[import-untyped, import-not-found, unused-ignore]

    sim, starts = pyrvo.RVOSimulator(0.25, 15, 10, 10, 10, 1.5, 2), grid(AGENTS, ORCA_SPACING)
    for start in starts:
        sim.add_agent(start)

    def aim() -> None:
        for number, (x, y) in enumerate(starts):
            position = sim.get_agent_position(number)
            way = complex(-x - position.x, -y - position.y)
            way /= max(abs(way), 1e-9)
            sim.set_agent_pref_velocity(number, (way.real, way.imag))

    return median_step(sim.do_step, aim)


def jupedsim() -> float:
    import jupedsim as jps  # type: ignore[import-untyped, import-not-found, unused-ignore]

    corners, target = hall(AGENTS)
    sim = jps.Simulation(model=jps.CollisionFreeSpeedModel(), geometry=corners, dt=0.01)
    stage = sim.add_waypoint_stage(target, 1)
    journey = sim.add_journey(jps.JourneyDescription([stage]))
    for start in grid(AGENTS, PEDESTRIAN_SPACING):
        sim.add_agent(
            jps.CollisionFreeSpeedModelAgentParameters(
                position=start, radius=0.14, desired_speed=1.34, journey_id=journey, stage_id=stage
            )
        )
    return median_step(sim.iterate)


def ours(flockwork: str, keys: str, spacing: float, count: int) -> float:
    corners, target = hall(count)
    keys = keys.replace("WALLS", json.dumps(corners + corners[:1]))
    keys = keys.replace("TARGET", json.dumps(target))
    rows = "".join(f"{x},{y},{-x},{-y}\n" for x, y in grid(count, spacing))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "start.csv").write_text("x,y,goal_x,goal_y\n" + rows)
        Path(folder, "race.toml").write_text('world.space = "xy"' + keys)
        flags = f"--threads 1 --json --ticks {WARMUP + STEPS} --warmup {WARMUP}".split()
        command = [flockwork, "bench", f"{folder}/race.toml", *flags]
        report = subprocess.run(command, check=True, capture_output=True).stdout
    return float(json.loads(report)["median_tick_ms"])


def main(flockwork: str) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    for name, keys, spacing, peer, race in [
        ("orca", ORCA, ORCA_SPACING, "RVO2", rvo2),
        ("pedestrian", PEDESTRIAN, PEDESTRIAN_SPACING, "JuPedSim", jupedsim),
    ]:
        turns = [
            (race(), *(ours(flockwork, keys, spacing, count) for count in (AGENTS, 10 * AGENTS)))
            for _ in range(TURNS)
        ]
        theirs, own, _ = map(statistics.median, zip(*turns, strict=True))
        lead = statistics.median(turn[0] / turn[1] for turn in turns)
        growth = statistics.median(turn[2] / turn[1] for turn in turns)
        print(
            f"{peer} {theirs:.2f} ms, {name} {own:.2f} ms: {lead:.1f} times as fast;",
            f"ten times the agents take {growth:.1f} times as long",
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
