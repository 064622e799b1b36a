"""Many simulations of one scenario, stepped together."""

import copy
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._observation import Observation, observe
from ._progress import Progress, reporting
from ._scenario import Source, Text, read
from ._simulation import Simulation
from ._values import Floats, frozen, stacked_vectors, thread_count, whole

LAST_SEED = 2**64 - 1


class Batch:
    """Some `worlds` of one scenario, of which world i is the `Simulation` of `seed` + i.

    Arrays have a first axis for the world. One with fewer boids than the others is padded at the
    end, with NaN, the id -1 or an empty name, and `mask` tells its boids from that. `batch[i]` is
    world i as a `Simulation`, until it is reset. It reads the scenario's files once, and is
    pickled with them.
    """

    # Without slots, assigning to a misspelled `position` would silently do nothing.
    __slots__ = (
        "__weakref__",
        "_all",
        "_memory",
        "_recipe",
        "_scenario",
        "_seeds",
        "_threads",
        "_worlds",
    )

    def __init__(
        self,
        scenario: Source,
        worlds: int,
        *,
        seed: int | None = None,
        ticks: int | None = None,
        set: Mapping[str, object] | None = None,
        threads: int | None = None,
    ) -> None:
        count, self._threads = whole("worlds", worlds, 1, 2**20), thread_count(threads)
        self._scenario = read(scenario, set, seed, ticks)
        self._memory = self._scenario.remember({})
        source = scenario if isinstance(scenario, Mapping) else Text(*self._scenario.source())
        self._recipe = copy.deepcopy((source, set, seed, ticks))
        first = self._scenario.get("world.seed") or "0"
        if not first.isdigit():
            raise ValueError(f"`world.seed` must be a whole number from 0 on, but is {first}")
        self._seeds = seeds_from(int(first), range(count))
        self._adopt(self._start(self._seeds))
        for note in self._all[0]._notes:
            warnings.warn(note, stacklevel=2)

    def _start(self, seeds: list[int]) -> list[Simulation]:
        runs = _core.Worlds.start(self._scenario, seeds, self._threads)
        return [Simulation._of(run) for run in runs]

    def _adopt(self, simulations: list[Simulation]) -> None:
        self._all = simulations
        self._worlds = _core.Worlds([it._run for it in simulations], self._threads)

    def __repr__(self) -> str:
        return f"<Batch {self._all[0]._run.name()}: {len(self)} worlds>"

    def __len__(self) -> int:
        return len(self._all)

    def __getitem__(self, world: int) -> Simulation:
        return self._all[world]

    def __iter__(self) -> Iterator[Simulation]:
        return iter(self._all)

    # Running

    def step(self, ticks: int = 1, *, progress: Progress = False) -> None:
        """Runs some ticks in every world. Ctrl-C stops it where all have run as many."""
        ticks, done = whole("ticks", ticks), 0
        with reporting(progress, "ticks") as report:
            while done < ticks:
                count, problems = self._worlds.advance(ticks - done)
                done += count
                for problem in problems:
                    warnings.warn(problem, RuntimeWarning, stacklevel=2)
                report(done, ticks)

    def reset(self, worlds: ArrayLike | None = None, *, seed: ArrayLike | None = None) -> None:
        """Starts some worlds over, which are given by number or by a mask. By default all start.

        Each keeps its seed, unless `seed` has one for each, or is one number to add theirs to.
        """
        numbers = self._numbers(worlds)
        if seed is None:
            seeds = [self._seeds[number] for number in numbers]
        else:
            given = np.asarray(seed, dtype=object)
            seeds = [whole("seed", it, most=LAST_SEED) for it in given.ravel()]
            if given.ndim == 0:
                seeds = seeds_from(seeds[0], numbers)
            elif len(seeds) != len(numbers):
                raise ValueError(f"`seed` has {len(seeds)} numbers for {len(numbers)} worlds")
        simulations = list(self._all)
        for number, own, new in zip(numbers, seeds, self._start(seeds), strict=True):
            simulations[number], self._seeds[number] = new, own
        self._adopt(simulations)

    def _numbers(self, worlds: ArrayLike | None) -> list[int]:
        if worlds is None:
            return list(range(len(self)))
        picks = np.atleast_1d(worlds)
        try:
            numbers = np.arange(len(self))[picks if picks.size else []]
        except IndexError:
            wanted = f"numbers below {len(self)}, or a mask of that length"
            raise ValueError(f"`worlds` must be {wanted}") from None
        return [int(number) for number in numbers.ravel()]

    def set(self, key: str, value: object) -> None:
        """Changes a setting in every world, until that is reset."""
        for simulation in self._all:
            simulation.set(key, value)

    @property
    def seeds(self) -> NDArray[np.uint64]:
        """The seed that each world has started from."""
        return frozen(np.array(self._seeds, np.uint64))

    @property
    def tick(self) -> NDArray[np.int64]:
        """The number of ticks that each world has run."""
        return frozen(self._worlds.clocks()[0])

    @property
    def time(self) -> NDArray[np.float64]:
        """The simulated time of each world, in seconds."""
        return frozen(self._worlds.clocks()[1])

    @property
    def dt(self) -> float:
        """The length of a tick, in seconds."""
        return self._all[0].dt

    @property
    def planned_ticks(self) -> int:
        """The scenario's `world.ticks`."""
        return self._all[0].planned_ticks

    @property
    def state_hash(self) -> list[str]:
        """The hash of each world's state."""
        return [simulation.state_hash for simulation in self._all]

    def metrics(
        self, measure: str | Sequence[str] = (), *, flock: str | None = None
    ) -> dict[str, NDArray[np.float64]]:
        """The metrics of these names, or the standard six, with a value for each world."""
        each = [simulation.metrics(measure, flock=flock) for simulation in self._all]
        return {name: np.array([values[name] for values in each]) for name in each[0]}

    # The boids

    @property
    def ids(self) -> NDArray[np.int64]:
        """The ids, as (W, N)."""
        return frozen(self._worlds.ids().reshape(len(self), -1))

    @property
    def mask(self) -> NDArray[np.bool_]:
        """Whether each row is a boid and not padding, as (W, N)."""
        return frozen(self.ids >= 0)

    @property
    def flocks(self) -> NDArray[np.str_]:
        """The name of each boid's flock, as (W, N)."""
        names, numbers = self._worlds.flocks()
        return frozen(np.array([*names, ""])[numbers].reshape(len(self), -1))

    def _vectors(self, numbers: Floats) -> Floats:
        return frozen(numbers.reshape(len(self), -1, 3))

    def _assign(self, name: str, values: ArrayLike) -> None:
        mask = self.mask
        rows = stacked_vectors(name, values, self._all[0]._space, mask.shape)
        is_none = np.isnan(rows).all(-1) & (name == "goals")
        if (is_bad := mask & ~is_none & ~(np.abs(rows) <= 1e12).all(-1)).any():
            world, row = np.argwhere(is_bad)[0]
            raise ValueError(f"world {world}, row {row}: `{name}` must be from -1e12 to 1e12")
        for simulation, own, is_boid in zip(self._all, rows, mask, strict=True):
            setattr(simulation, name, own[is_boid])

    @property
    def positions(self) -> Floats:
        """The positions, as (W, N, 3). Assign a whole array to move the boids."""
        return self._vectors(self._worlds.positions())

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self._assign("positions", values)

    @property
    def velocities(self) -> Floats:
        """The velocities, as (W, N, 3). A boid that is assigned a new one also faces that way."""
        return self._vectors(self._worlds.velocities())

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self._assign("velocities", values)

    @property
    def goals(self) -> Floats:
        """Each boid's own goal, as (W, N, 3). A row of NaN stands for none."""
        return self._vectors(self._worlds.goals())

    @goals.setter
    def goals(self, values: ArrayLike) -> None:
        self._assign("goals", values)

    @property
    def headings(self) -> Floats:
        """The unit vectors that the boids face along, as (W, N, 3)."""
        return self._vectors(self._worlds.headings())

    @property
    def frames(self) -> Floats:
        """The unit vectors forward, to the left and up of each boid, as (W, N, 3, 3)."""
        return frozen(self._worlds.frames().reshape(len(self), -1, 3, 3))

    @property
    def states(self) -> dict[str, Floats]:
        """The formulas' states by `BEHAVIOR.STATE`, as (W, N) or (W, N, 3)."""
        each = [simulation.states for simulation in self._all]
        return {name: padded([states[name] for states in each]) for name in each[0]}

    def state(self, name: str) -> Floats:
        """One of the `states`. Its behavior can be left out of the name if that is clear."""
        return padded([simulation.state(name) for simulation in self._all])

    def field(self, name: str) -> Floats:
        """The cells of a field in each world."""
        return frozen(np.stack([simulation.field(name) for simulation in self._all]))

    def observe(
        self,
        nearest: int = 5,
        *,
        range: float | None = None,
        sees: str | Sequence[str] | None = None,
    ) -> Observation:
        """The `nearest` neighbors of each boid, as (W, N, nearest, 3) in its own frame.

        They can be limited to a `range`, and to the flocks that it `sees`.
        """
        return observe(self._worlds, (len(self),), nearest, range, sees)

    def steer(
        self,
        ids: ArrayLike | None,
        velocities: ArrayLike | None = None,
        *,
        weight: float = 1,
        priority: int = 80,
    ) -> None:
        """Gives boids wishes for velocities, as `Simulation.steer` does.

        `ids` is (W, K), or (K,) for all worlds alike, and -1 is passed over. `velocities` is
        (W, K, 3). `steer(velocities)` takes a row for every boid, and a row of NaN for no wish.
        """
        space, priority = self._all[0]._space, whole("priority", priority, most=255)
        if velocities is None and (ids is None or np.ndim(ids) == 3):
            ids, velocities = None, ids
        flat, shape = None, np.shape(velocities)[:-1] if velocities is not None else ()
        if ids is not None:
            array = np.atleast_1d(np.ma.filled(np.asanyarray(ids), -1))
            is_whole = array.dtype.kind in "iu" or not array.size
            if not is_whole or array.shape[:-1] not in ((), (1,), (len(self),)):
                raise ValueError(f"`ids` must be whole numbers, as ({len(self)}, K) or (K,)")
            shape = (len(self), array.shape[-1])
            flat = np.broadcast_to(array, shape).astype(np.int64).ravel()
        elif len(shape) != 2 or shape[0] != len(self) or shape[1] == 1:
            shape = self.ids.shape
        wishes = [np.nan] * 3 if velocities is None else velocities
        rows = stacked_vectors("velocities", wishes, space, shape)
        self._worlds.steer(flat, rows.ravel(), weight, priority)

    def __getstate__(self) -> dict[str, object]:
        return {
            "worlds": self._all,
            "recipe": self._recipe,
            "files": self._memory.files(),
            "seeds": self._seeds,
            "threads": self._threads,
        }

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        self._recipe, self._scenario = state["recipe"], read(*state["recipe"])
        self._memory = self._scenario.remember(state["files"])
        self._seeds, self._threads = list(state["seeds"]), state["threads"]
        self._adopt(list(state["worlds"]))


def seeds_from(first: int, worlds: Sequence[int]) -> list[int]:
    return [whole("seed", first + number, most=LAST_SEED) for number in worlds]


def padded(arrays: list[Floats]) -> Floats:
    shape = (len(arrays), max(map(len, arrays)), *arrays[0].shape[1:])
    whole_array = np.full(shape, np.nan, np.float32)
    for rows, own in zip(whole_array, arrays, strict=True):
        rows[: len(own)] = own
    return frozen(whole_array)
