"""Times the Python package against its own bare ticks, which run in one call.

The contenders take turns, and each figure is the median over the turns.
"""

import statistics
import time
from collections.abc import Callable

import flockwork
import numpy as np

TICKS = 100


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def classic(count: int) -> flockwork.Simulation:
    return flockwork.Simulation("classic", set={"flocks.boids.spawn.count": count, "expect": []})


def race(count: int, turns: int, is_steered: bool = False) -> tuple[float, float, float]:
    """The seconds of a bare tick, the ratio of a called one to it, and the seconds that it adds."""
    wishes = np.random.default_rng(1).normal(size=(count, 3))

    def turn() -> tuple[float, float, float]:
        bare, called = classic(count), classic(count)
        bare.step(5)
        called.step(5)

        def call_and_read() -> None:
            for _ in range(TICKS):
                if is_steered:
                    called.steer(called.ids, wishes)
                called.step()
                _ = called.positions

        one, other = seconds(lambda: bare.step(TICKS)) / TICKS, seconds(call_and_read) / TICKS
        return one, other / one, other - one

    tick, ratio, extra = map(statistics.median, zip(*(turn() for _ in range(turns)), strict=True))
    return tick, ratio, extra


def main() -> None:
    tick, ratio, _ = race(100_000, 7)
    print(f"100,000 boids: step() and positions take {ratio:.3f} of a bare {1e3 * tick:.1f} ms")
    tick, _, extra = race(100, 101)
    print(f"100 boids: they add {1e6 * extra:.1f} µs to a bare {1e6 * tick:.1f} µs")
    tick, ratio, _ = race(10_000, 3, is_steered=True)
    print(f"10,000 boids: steering them all takes {ratio:.1f} of a bare {1e3 * tick:.1f} ms")
    making = statistics.median(seconds(lambda: classic(100)) for _ in range(101))
    started = statistics.median(seconds(lambda: classic(100).step()) for _ in range(101))
    print(f"making 100 boids takes {1e3 * making:.2f} ms, and {1e3 * started:.2f} with a tick")


if __name__ == "__main__":
    main()
