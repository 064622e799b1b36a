import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import flockwork
import pytest
from flockwork import Simulation


def busy():
    """It has enough boids for the pool to be used."""
    return Simulation("flock", set={"flocks.boids.spawn.count": 3000}, threads=2)


def hash_after_five(sim):
    sim.step(5)
    return sim.state_hash


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_run_goes_to_other_processes_after_it_has_used_its_threads(method):
    sim = busy()
    sim.step(5)
    with multiprocessing.get_context(method).Pool(2) as pool:
        hashes = pool.map_async(hash_after_five, [sim, sim]).get(60)
    assert hashes == [hash_after_five(sim)] * 2


def test_a_forked_child_steps_the_run_that_it_inherits():
    sim, context = busy(), multiprocessing.get_context("fork")
    sim.step(5)
    results = context.Queue()
    context.Process(target=lambda: results.put(hash_after_five(sim)), daemon=True).start()
    assert results.get(timeout=60) == hash_after_five(sim)


def test_threads_take_turns_with_one_run():
    shared, alone = busy(), busy()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(hash_after_five, [shared] * 4))
    alone.step(20)
    assert shared.state_hash == alone.state_hash


def test_other_threads_run_during_a_tick():
    sim, laps, stop = Simulation("classic", threads=1), [], threading.Event()

    def count():
        while not stop.wait(0.001):
            laps.append(None)

    threading.Thread(target=count, daemon=True).start()
    before = len(laps)
    sim.step()
    during = len(laps) - before
    stop.set()
    # With the GIL held, it could have had one lap on either side of the tick.
    assert during > 2


@pytest.mark.parametrize(
    "call",
    [
        lambda sim: sim.step(10**9),
        lambda sim: sim.export("a.usda", 10**9, every=100),
        lambda sim: flockwork.sweep("vicsek", ticks=10**9, seeds=3),
    ],
)
def test_ctrl_c_stops_a_long_call_and_leaves_the_run_whole(call):
    sim, other = busy(), busy()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        call(sim)
    signal.signal(signal.SIGINT, previous)
    other.step(sim.tick)
    assert hash_after_five(sim) == hash_after_five(other)
    assert not list(Path().iterdir())


def test_progress_is_shown_and_may_look_at_the_run(capsys):
    sim, seen = busy(), []
    sim.step(7, progress=lambda done, total: seen.append((done, total, sim.tick)))
    assert seen[-1] == (7, 7, 7)
    sim.record(4, every=2, progress=True)
    assert capsys.readouterr().err.endswith("\r4/4 ticks, 100%\n")
