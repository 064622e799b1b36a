"""Times one world of 1,000,000 boids on one MPI rank and on two, and reads their peak memory.

Usage: ranks.py PATH_TO_FLOCKWORK, built with the `mpi` feature. Needs mpirun and GNU time. The two
take turns, since a shared machine's speed drifts.
"""

import statistics
import subprocess
import sys
from typing import NamedTuple

ROUNDS: int = 7
BENCH: str = (
    "bench classic --set flocks.boids.spawn.count=1000000 --set world.index=grid"
    " --threads 1 --ticks 12 --warmup 3"
)


class Run(NamedTuple):
    milliseconds: float
    kilobytes: int
    state_hash: str


def run(ranks: int) -> Run:
    launcher = ["mpirun", "--oversubscribe", "-n", str(ranks), "time", "--format", "%M"]
    done = subprocess.run([*launcher, sys.argv[1], *BENCH.split()], check=True, capture_output=True, text=True)
    rows: dict[str, str] = {line.split()[0]: line for line in done.stdout.splitlines() if line}
    peak = max(int(word) for word in done.stderr.split() if word.isdigit())
    return Run(float(rows["median"].split()[2]), peak, rows["state_hash"].split()[1])


def run_halves() -> float:
    """The slower of two unconnected processes with half the boids each: the best that two could do."""
    words = BENCH.replace("1000000", "500000").split()
    halves = [subprocess.Popen([sys.argv[1], *words], stdout=subprocess.PIPE, text=True) for _ in range(2)]
    return max(float(half.communicate()[0].split("median tick")[1].split()[0]) for half in halves)


def main() -> None:
    speedups: list[float] = []
    limits: list[float] = []
    for _ in range(ROUNDS):
        one, two = run(1), run(2)
        assert one.state_hash == two.state_hash
        speedups.append(one.milliseconds / two.milliseconds)
        limits.append(one.milliseconds / run_halves())
        print(
            f"one rank {one.milliseconds:.0f} ms, {one.kilobytes // 1000} MB;"
            f" two {two.milliseconds:.0f} ms, {two.kilobytes // 1000} MB at most:"
            f" {speedups[-1]:.2f} times as fast in {two.kilobytes / one.kilobytes:.0%} of the memory"
        )
    print(f"median {statistics.median(speedups):.2f}, and {statistics.median(limits):.2f} for two unconnected halves")


if __name__ == "__main__":
    main()
