"""Checks that one tick of `orca` gives the velocities of the RVO2 library, from random states.

Usage: rvo2.py FLOCKWORK [CASES]
"""

import csv
import math
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import pyrvo  # type: ignore[import-untyped, import-not-found, unused-ignore]

Point = tuple[float, float]

AGENTS = 60
TOP_SPEED = 2.0
TOLERANCE = 1e-3 * TOP_SPEED


@dataclass
class Agent:
    position: Point
    velocity: Point
    direction: Point
    radius: float


@dataclass
class Case:
    dt: float
    horizon: float
    obstacle_horizon: float
    range: float
    nearest: int
    boxes: list[tuple[Point, Point]]
    walls: list[tuple[Point, Point]]
    agents: list[Agent]

    def outlines(self) -> list[list[Point]]:
        corners = [[a, (b[0], a[1]), b, (a[0], b[1])] for a, b in self.boxes]
        return corners + [list(wall) for wall in self.walls]

    def is_free(self, point: Point, radius: float) -> bool:
        if any(a[0] < point[0] < b[0] and a[1] < point[1] < b[1] for a, b in self.boxes):
            return False
        sides = [(it[n - 1], it[n]) for it in self.outlines() for n in range(len(it))]
        return all(distance(point, *side) > 1.05 * radius for side in sides)

    def mirrored(self) -> "Case":
        return replace(
            self,
            boxes=[(mirror(a), mirror(b)) for a, b in self.boxes],
            walls=[(mirror(a), mirror(b)) for a, b in self.walls],
            agents=[
                Agent(mirror(it.position), mirror(it.velocity), mirror(it.direction), it.radius)
                for it in self.agents
            ],
        )


@dataclass
class Answer:
    """RVO2's velocity for one agent, and the direction and a point of each of its lines."""

    velocity: Point
    walls: list[tuple[Point, Point]]
    neighbors: list[tuple[Point, Point]]

    def equals(self, other: Point) -> bool:
        return math.dist(other, self.velocity) <= TOLERANCE

    def is_no_better_than(self, other: Point) -> bool:
        """Where no velocity is safe, RVO2 may lose the least unsafe one to rounding, and even
        exceed the top speed. Its own lines then judge the two."""
        own = complex(*self.velocity)
        own /= max(1.0, abs(own) / TOP_SPEED)
        least, found = (violation(self.neighbors, it) for it in (own, complex(*other)))
        excess = max(violation(self.walls, complex(*other)), math.hypot(*other) - TOP_SPEED)
        return least > TOLERANCE and found <= least + 1e-5 and excess < 1e-4


def mirror(point: Point) -> Point:
    return point[1], point[0]


def violation(lines: list[tuple[Point, Point]], velocity: complex) -> float:
    return max((((complex(*at) - velocity) / complex(*way)).imag for way, at in lines), default=0)


def distance(point: Point, start: Point, end: Point) -> float:
    offset, along = complex(*point) - complex(*start), complex(*end) - complex(*start)
    return abs(offset - along * min(1.0, max(0.0, (offset / along).real)))


def draw(rng: random.Random) -> Case:
    """Some states are sparse, and some so dense that bodies overlap and no velocity is safe."""
    half = rng.uniform(4, 15)

    def point(around: Point = (0, 0), reach: float = half) -> Point:
        return around[0] + rng.uniform(-reach, reach), around[1] + rng.uniform(-reach, reach)

    low, start = point(), point()
    case = Case(
        dt=rng.choice([0.02, 0.1, 0.25]),
        horizon=rng.uniform(1, 10),
        obstacle_horizon=rng.uniform(1, 10),
        range=rng.uniform(3, 15),
        nearest=rng.randint(3, 15),
        boxes=[(low, (low[0] + rng.uniform(0.2, 4), low[1] + rng.uniform(0.2, 4)))],
        walls=[(start, point(start, 4))][: rng.randint(0, 1)],
        agents=[],
    )
    while len(case.agents) < AGENTS:
        position, radius, angle = point(), rng.uniform(0.2, 0.6), rng.uniform(0, math.tau)
        if case.is_free(position, radius):
            direction = math.cos(angle), math.sin(angle)
            case.agents.append(Agent(position, point(reach=1.2), direction, radius))
    return case


def theirs(case: Case) -> list[Answer] | None:
    """RVO2's tree may cut a wall in two, which changes its answer. Such a case is left out."""
    sim = pyrvo.RVOSimulator(
        case.dt, case.range, case.nearest, case.horizon, case.obstacle_horizon, 1, TOP_SPEED
    )
    for agent in case.agents:
        number = sim.add_agent(agent.position)
        sim.set_agent_radius(number, agent.radius)
        sim.set_agent_velocity(number, agent.velocity)
        sim.set_agent_pref_velocity(number, agent.direction)
    for outline in case.outlines():
        sim.add_obstacle(outline)
    sim.process_obstacles()
    if sim.get_num_obstacle_vertices() != sum(map(len, case.outlines())):
        return None
    sim.do_step()
    answers = []
    for number in range(AGENTS):
        velocity, count = sim.get_agent_velocity(number), sim.get_agent_num_orca_lines(number)
        lines = [sim.get_agent_orca_line(number, line) for line in range(count)]
        walls = count - sim.get_agent_num_agent_neighbors(number)
        answers.append(Answer((velocity.x, velocity.y), lines[:walls], lines[walls:]))
    return answers


def ours(case: Case, flockwork: str, folder: Path) -> list[Point]:
    with (folder / "start.csv").open("w") as file:
        rows = csv.writer(file)
        rows.writerow(["x", "y", "vx", "vy", "goal_x", "goal_y", "radius"])
        for it in case.agents:
            goal = [at + 100 * way for at, way in zip(it.position, it.direction, strict=True)]
            rows.writerow([*it.position, *it.velocity, *goal, it.radius])
    shapes = [f"shape = 'box', min = {list(a)}, max = {list(b)}" for a, b in case.boxes]
    shapes += [f"shape = 'polyline', points = {[list(a), list(b)]}" for a, b in case.walls]
    (folder / "case.toml").write_text(
        f"""
        world = {{ space = "xy", ticks = 1, dt = {case.dt} }}
        [flocks.agents]
        spawn = {{ file = "start.csv", read = ["goal", "radius"] }}
        seek.target = "goal"
        motion.cruise_speed = 1
        motion.max_speed = {TOP_SPEED}
        motion.response_time = 0
        motion.max_acceleration = inf
        orca.horizon = {case.horizon}
        orca.obstacle_horizon = {case.obstacle_horizon}
        orca.range = {case.range}
        orca.nearest = {case.nearest}
        orca.nudge = 0
        [obstacles]
        """
        + "".join(f"o{number} = {{ {shape} }}\n" for number, shape in enumerate(shapes))
    )
    command = [flockwork, "run", f"{folder}/case.toml", "--final-state", f"{folder}/end.csv"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    with (folder / "end.csv").open() as file:
        return [(float(row["vx"]), float(row["vy"])) for row in csv.DictReader(file)]


def main(flockwork: str, cases: str = "100") -> None:
    """Off a box's corner two sides are equally near, and the answer may depend on which comes
    first. In RVO2 the shape of its tree decides. A mirror image makes us take the other one."""
    rng = random.Random(1)
    results: list[tuple[Point, Point, Answer]] = []
    with tempfile.TemporaryDirectory() as folder:
        while len(results) < int(cases) * AGENTS:
            case = draw(rng)
            if answers := theirs(case):
                plain, image = (ours(it, flockwork, Path(folder)) for it in (case, case.mirrored()))
                results += zip(plain, map(mirror, image), answers, strict=True)
    others = [(own, image, it) for own, image, it in results if not it.equals(own)]
    untied = [(own, it) for own, image, it in others if not it.equals(image)]
    wrong = [(own, it) for own, it in untied if not it.is_no_better_than(own)]
    print(
        f"Of {len(results)} velocities, {len(others)} are over 0.1% of top speed off RVO2's.",
        f"{len(others) - len(untied)} of those agree in the mirror image,",
        f"and {len(untied) - len(wrong)} are at least as safe by RVO2's own lines.",
    )
    for own, answer in wrong:
        print(own, answer)
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main(*sys.argv[1:])
