"""What has been stored stays readable, and what is pinned has the same bits here."""

import pickle
from pathlib import Path

import flockwork
import numpy as np

CRATES = Path(__file__).parents[2]
FIXTURES = CRATES / "flockwork-scenario/tests/fixtures"
PINNED = CRATES / "flockwork-loader/tests/loader/pinned"


def stored(name):
    return pickle.loads((FIXTURES / f"{name}.pickle").read_bytes())


def test_a_stored_simulation_opens_with_its_wish_and_its_state():
    sim = stored("steered")
    sim.step(50)
    assert np.allclose(sim.velocities, [[0, 2, 0]], atol=1e-3)
    assert sim.state("age").tolist() == [57]


def test_a_stored_simulation_opens_with_its_trips():
    sim = stored("journeyed")
    assert sim.trips()["step"].tolist() == [0]
    sim.step(20)
    assert sim.trips()["step"].tolist() == [0, 1]
    assert np.allclose(sim.trips()["ended"], [1, 3])


def test_a_stored_batch_goes_on_and_starts_over():
    batch = stored("batch")
    assert np.allclose(batch.field("scent").sum(axis=(1, 2)), 1.5)
    batch.reset([1])
    batch.step(2)
    assert batch.state("n").tolist() == [[7, 7, 7], [2, 2, 2]]


def test_the_pinned_scenarios_end_on_their_hashes_through_a_pickle():
    lines = (PINNED / "hashes.txt").read_text().splitlines()
    assert any(line.startswith("fair ") for line in lines)
    for name, index, pinned in map(str.split, lines):
        sim = flockwork.Simulation(PINNED / f"{name}.toml", set={"world.index": index})
        sim.step(sim.planned_ticks // 2)
        sim = pickle.loads(pickle.dumps(sim))
        sim.step(sim.planned_ticks - sim.tick)
        assert sim.state_hash == pinned, name
