import copy
import subprocess
import sys
from pathlib import Path

import flockwork
import numpy as np
import pandas
import pyarrow
import pytest

FEW = {"world": {"space": "xy", "ticks": 20}, "flocks": {"a": {"spawn": {"count": 3}}}}


@pytest.mark.parametrize("events", [[], [{"at": 0.1, "spawn": {"flock": "a", "count": 20000}}]])
def test_a_recording_that_cannot_fit_is_refused_and_the_interpreter_lives(events):
    flocks = {"a": {"spawn": {"count": 3 if events else 20000}}}
    scenario = {"world": {"ticks": 100000}, "flocks": flocks, "events": events}
    program = f"""
import resource, flockwork
resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000,) * 2)
sim = flockwork.Simulation({scenario}, threads=1)
try:
    sim.record()
except ValueError as error:
    print(sim.tick, error)
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.startswith(f"{5 if events else 0} the recording would need")


@pytest.mark.parametrize("method, name", [("export", "t.csv"), ("render", "t.gif")])
def test_the_earlier_part_of_a_run_is_replaced_only_on_request(method, name):
    for _ in range(2):
        sim = flockwork.Simulation(FEW)
        getattr(sim, method)(name, 10)
    before = Path(name).read_bytes()
    sim.save("c")
    for later in (sim, flockwork.Simulation.load("c"), copy.deepcopy(sim)):
        with pytest.raises(ValueError, match="would be lost"):
            getattr(later, method)(name)
        assert later.tick == 10 and Path(name).read_bytes() == before
    getattr(sim, method)(name, overwrite=True)
    assert Path(name).read_bytes() != before


def test_a_checkpoint_that_is_further_on_is_replaced_only_on_request():
    sim = flockwork.Simulation(FEW)
    for _ in range(2):
        sim.step(5)
        sim.save("c")
    with pytest.raises(ValueError, match="at tick 10"):
        flockwork.Simulation(FEW).save("c")
    flockwork.Simulation(FEW).save("c", overwrite=True)
    assert flockwork.Simulation.load("c").tick == 0


COLUMNS = {"id": [7.0, 8.0], "y": [2.0, 4.0], "x": [1.0, 3.0]}
FRAME = pandas.DataFrame(COLUMNS)


@pytest.mark.parametrize(
    "table",
    [
        COLUMNS,
        FRAME.rename(columns=str.upper),
        FRAME.to_records(index=False),
        FRAME.to_dict("records"),
        [FRAME.iloc[0], FRAME.iloc[1]],
        pyarrow.table(COLUMNS),
        pyarrow.record_batch(COLUMNS),
    ],
)
def test_every_kind_of_table_is_read_by_its_names(table):
    sim = flockwork.Simulation(FEW)
    sim.despawn(sim.ids)
    sim.spawn("a", positions=table)
    assert sim.positions.tolist() == [[1, 2, 0], [3, 4, 0]]
    sim.goals = table
    assert sim.goals.tolist() == sim.positions.tolist()


def test_a_row_of_a_table_is_read_by_its_names():
    sim = flockwork.Simulation(FEW)
    sim.goals = FRAME.iloc[1]
    assert sim.goals.tolist() == [[3, 4, 0]] * 3
    sim.spawn("a", count=1, center=FRAME.iloc[1], radius=1e-3)
    assert np.allclose(sim.positions[-1], [3, 4, 0], atol=0.01)
    with pytest.raises(ValueError, match="needs the columns"):
        sim.velocities = FRAME.iloc[1]


def test_the_arrays_of_an_event_and_of_a_mesh_outlast_a_pickle():
    wall = {"vertices": [[2, -9, -9], [2, 9, -9], [2, 0, 9]], "triangles": [[0, 1, 2]]}
    late = {"flock": "a", "positions": [[0, 0]], "velocities": [[5, 0]], "radii": 0.5}
    more = {"obstacles": {"wall": {"shape": "mesh", **wall}}, "events": [{"at": 1, "spawn": late}]}
    sim = copy.deepcopy(flockwork.Simulation(FEW | more))
    sim.step(100)
    assert np.allclose(sim.positions[-1], [1.5, 0, 0], atol=0.02)
