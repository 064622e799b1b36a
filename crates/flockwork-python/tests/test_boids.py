import copy
import gc
import pickle
from pathlib import Path

import flockwork
import numpy as np
import pandas
import pytest
from flockwork import Simulation
from numpy.testing import assert_allclose, assert_array_equal

FREE = {"motion": {"response_time": 0, "max_acceleration": np.inf, "max_speed": 50}}
COUNTER = {
    "state": {
        "n": {"start": "100", "next": "self.n + 1"},
        "way": {"start": "vec(1, 2)", "next": "self.way"},
    }
}


def world(space="3d", **flocks):
    return {"world": {"space": space, "dt": 0.1}, "flocks": flocks}


def test_arrays_never_change_and_refuse_to_be_written():
    sim = Simulation(world(a={"spawn": {"count": 9}}))
    names = ["ids", "flocks", "positions", "velocities", "headings", "goals"]
    arrays = [getattr(sim, name) for name in names]
    copies = [array.copy() for array in arrays]
    sim.step(5)
    sim.despawn([0, 1])
    with pytest.raises(ValueError, match="read-only"):
        sim.positions += 1
    with pytest.raises(AttributeError):
        sim.position = arrays[2]
    del sim
    gc.collect()
    for array, before in zip(arrays, copies, strict=True):
        assert_array_equal(array, before)
        with pytest.raises(ValueError, match="read-only"):
            array[0] = array[1]
    assert (arrays[2].dtype, arrays[2].shape) == (np.float32, (9, 3))


def test_rows_stay_in_id_order_through_births_deaths_and_assignments():
    rng = np.random.default_rng(1)
    sim, model = Simulation(world(a={"spawn": {"count": 0}}, b={})), {}
    for _ in range(40):
        flock, places = rng.choice(["a", "b"]), rng.normal(size=(rng.integers(6), 3)).astype("f4")
        ids = sim.spawn(flock, positions=places)
        model |= {id: (flock, place) for id, place in zip(ids, places, strict=True)}
        sim.steer(ids[:1], [0, 0, 0])
        dead = [id for id in model if rng.random() < 0.1]
        sim.despawn(dead)
        model = {id: (it[0], it[1] + 1) for id, it in model.items() if id not in dead}
        sim.positions = sim.positions + 1
        assert list(zip(sim.ids, sim.flocks, strict=True)) == [(id, model[id][0]) for id in model]
        assert_array_equal(sim.positions, np.reshape([it[1] for it in model.values()], (-1, 3)))
    assert len(model) > 10


def test_assigning_what_was_read_changes_nothing():
    plain, touched = (Simulation("flock", set={"flocks.boids.spawn.count": 200}) for _ in "ab")
    for _ in range(10):
        touched.positions, touched.velocities = touched.positions, touched.velocities
        plain.step()
        touched.step()
    assert touched.state_hash == plain.state_hash


@pytest.mark.parametrize(("space", "axes"), [("xy", [0, 1]), ("xz", [0, 2])])
def test_two_columns_are_those_of_the_plane(space, axes):
    spawn = {"positions": np.array([[1, 2], [3, 4]]), "velocities": (0, 1), "goals": [7, 8]}
    sim = Simulation(world(a={"spawn": spawn}), set={"world.space": space})
    assert sim.positions[:, axes].tolist() == [[1, 2], [3, 4]]
    sim.velocities = [[0, -3], [2, 0]]
    assert sim.headings[:, axes].tolist() == [[0, -1], [1, 0]]
    assert sim.goals[:, axes].tolist() == [[7, 8]] * 2


def test_boids_go_to_their_own_goals():
    spawn = {"positions": np.zeros((3, 2)), "goals": [0, 0]}
    sim = Simulation(world("xy", a={"spawn": spawn, "arrive": {"target": "goal"}}))
    sim.goals = [[9, 0], [0, -9], [np.nan, np.nan]]
    sim = copy.deepcopy(sim)
    sim.step(100)
    assert_allclose(sim.positions[:2, :2], [[9, 0], [0, -9]], atol=1)
    assert np.isnan(sim.goals[2]).all()


def test_a_wish_is_blended_stands_through_a_pickle_and_can_be_taken_away():
    seeker = {"spawn": {"positions": np.zeros((3, 3))}, "seek": {"target": [0, 1e6, 0]}, **FREE}
    sim = Simulation(world(a=seeker))
    sim.steer([0], [3, 0, 0], priority=200)
    sim.steer([1], [3, 0, 0])
    sim = pickle.loads(pickle.dumps(sim))
    sim.step(3)
    assert_allclose(sim.velocities[0], [3, 0, 0], atol=1e-4)
    assert_allclose(sim.headings[1:], [[0.5**0.5, 0.5**0.5, 0], [0, 1, 0]], atol=1e-3)
    sim.steer(sim.ids, None)
    sim.step(3)
    assert_allclose(sim.headings, [[0, 1, 0]] * 3, atol=1e-3)


def test_states_can_be_set_before_the_first_tick_and_later():
    flocks = world("xz", a={"spawn": {"count": 2}, "it": {}}, b={"spawn": {"count": 1}})
    sim = Simulation({**flocks, "behaviors": {"it": COUNTER}})
    sim.set_state("n", [5, np.nan, np.nan])
    sim = copy.deepcopy(sim)
    sim.step(2)
    assert_array_equal(sim.state("n"), [7, 102, np.nan])
    sim.set_state("it.way", [[np.nan] * 2, [3, 4], [np.nan] * 2])
    with pytest.raises(ValueError, match="row 2: this boid's flock does not apply `it`"):
        sim.set_state("n", 0)
    sim.step()
    assert_array_equal(sim.states["it.way"], [[1, 0, 2], [3, 0, 4], [np.nan] * 3])
    assert_array_equal(sim.states["it.n"], [8, 103, np.nan])


def test_neighbors_equal_brute_force_across_the_seam():
    bounds = {"kind": "wrap", "min": np.zeros(3), "max": np.full(3, 20)}
    sim = Simulation(world(a={"spawn": {"count": 300}}), set={"world.bounds": bounds})
    sim.despawn([0, 7])
    offsets = (sim.positions[None] - sim.positions[:, None] + 10) % 20 - 10
    distances = np.linalg.norm(offsets, axis=2) + np.diag([np.inf] * 298)
    near = sim.neighbors(3)
    assert_array_equal([near["row"], near["other_row"]], np.nonzero(distances <= 3))
    assert_allclose(near["dy"], offsets[near["row"], near["other_row"], 1], atol=1e-5)
    assert_array_equal(near["other_id"], sim.ids[near["other_row"]])
    nearest = sim.neighbors(nearest=4)["distance"].reshape(-1, 4)
    assert_allclose(np.sort(nearest), np.sort(distances)[:, :4], atol=1e-5)


def test_a_mesh_and_a_terrain_can_be_arrays_and_outlast_a_pickle():
    vertices = np.array([[-50, 3, -50], [-50, 3, 50], [50, 3, 0]])
    shelf = {"shape": "mesh", "vertices": vertices, "triangles": np.array([[0, 1, 2]])}
    hill = {"shape": "terrain", "min": [100, 0, -50], "max": [200, 8, 50]}
    spawn = {"positions": [[0, 9, 0], [150, 9, 0]], "radii": [0.5, 1]}
    scenario = world(a={"spawn": spawn, "walk": {}, "motion": {"cruise_speed": 0.01}})
    obstacles = {"shelf": shelf, "hill": {**hill, "heights": np.full((4, 4), 0.5)}}
    sim = pickle.loads(pickle.dumps(Simulation({**scenario, "obstacles": obstacles})))
    sim.step(30)
    assert_allclose(sim.positions[:, 1], [3.5, 5], atol=0.05)
    sim.set("obstacles.shelf", {**shelf, "vertices": vertices - [0, 2, 0]})
    sim = copy.deepcopy(sim)
    sim.step(30)
    assert_allclose(sim.positions[:, 1], [1.5, 5], atol=0.05)


def test_a_data_frame_is_read_by_its_header():
    table = pandas.DataFrame({"id": [7], "vy": [4], "y": [2], "x": [1], "vx": [3]})
    sim = Simulation(world("xy", a={"spawn": {"positions": table, "velocities": table}}))
    assert (sim.positions.tolist(), sim.velocities.tolist()) == ([[1, 2, 0]], [[3, 4, 0]])


def test_events_take_arrays_and_a_mesh_is_kept_only_while_it_is_used():
    spawn, rng = {"positions": np.eye(3)}, np.random.default_rng(1)

    def mesh():
        triangles = np.arange(900).reshape(-1, 3)
        return {"shape": "mesh", "vertices": rng.normal(50, 1, (900, 3)), "triangles": triangles}

    event = {"at": 0.1, "spawn": {"flock": "a", **spawn}, "set": {"obstacles.m": mesh()}}
    sim = Simulation({**world(a={"spawn": spawn}), "obstacles": {"m": mesh()}, "events": [event]})
    sim.step(2)
    sim.set("obstacles.m", mesh())
    size = len(pickle.dumps(sim))
    for _ in range(9):
        sim.set("obstacles.m", mesh())
    assert len(pickle.dumps(sim)) < 1.1 * size
    assert len(copy.deepcopy(sim).ids) == 6


class Tagged(Simulation):
    __slots__ = ("__dict__", "slot")


def test_a_subclass_keeps_its_attributes_in_a_copy():
    sim = Tagged(world(a={"spawn": {"count": 1}}))
    sim.slot, sim.other = 1, 2
    assert (copy.deepcopy(sim).slot, copy.deepcopy(sim).other) == (1, 2)
    assert b"_simulation" not in pickle.dumps(Simulation(world(a={"spawn": {"count": 1}})))


BAD_CALLS = [
    (lambda it: it.set("flocks.a.cohesion.wieght", 1), "did you mean `weight`"),
    (lambda it: it.set("flocks.a.cohesion.weight", -1), "weight"),
    (lambda it: it.set("flocks.a.cohesion", None), "cannot hold"),
    (lambda it: it.set("world.dt", 1), "cannot change during a run"),
    (lambda it: it.set("flocks.a.spawn.positions", [[0, 0, 0]]), "cannot be set alone"),
    (lambda it: it.spawn("a", positions=pandas.DataFrame({"a": [1]})), "needs the columns"),
    (lambda it: it.spawn("a", positions=np.ma.masked_equal([[1, 2, 3]], 2)), "finite"),
    (lambda it: it.render("a.png", trails=1), "give `ticks`"),
    (lambda it: Simulation("it.toml", ticks=0).record(), "past ticks are not kept"),
    (lambda it: it.step(-1), "at least 0"),
    (lambda it: it.step(1.5), "whole number"),
    (lambda it: setattr(it, "positions", np.zeros((3, 3))), "3 rows for 4 boids"),
    (lambda it: setattr(it, "positions", np.zeros((4, 2))), r"shape \(N, 3\)"),
    (lambda it: setattr(it, "velocities", [[1, 1, 1]] * 3 + [[np.nan] * 3]), "row 3"),
    (lambda it: setattr(it, "goals", [[1, 1, 1]] * 3 + [[np.nan, 0, 0]]), "row 3"),
    (lambda it: setattr(it, "positions", "here"), "array of numbers"),
    (lambda it: it.despawn([0, 9]), "no boid has the id 9"),
    (lambda it: it.despawn([0, 0]), "twice"),
    (lambda it: it.despawn(it.ids > 1), "mask"),
    (lambda it: it.steer([0, 1], [[1, 0, 0], [np.inf, 0, 0]]), "row 1"),
    (lambda it: it.steer([0], [1, 0, 0], weight=-1), "weight"),
    (lambda it: it.spawn("b", count=1), "no flock"),
    (lambda it: it.spawn("a", cuont=1), "did you mean `count`"),
    (lambda it: it.spawn("a", count=10**12), "limit"),
    (lambda it: it.spawn("a", positions=[[0, 0, 0], [1e20, 0, 0]]), "1e12"),
    (lambda it: it.spawn("a", positions=[[0, 0, 0]], count=1), "not `count`"),
    (lambda it: it.state("phase"), "no formula has a state"),
    (lambda it: it.metrics("polarisation"), "did you mean `polarization`"),
    (lambda it: it.neighbors(np.nan), "range"),
    (lambda it: it.render("a.jpg"), "png"),
    (lambda it: it.render("a.png", camera="above"), "camera"),
    (lambda it: it.export("a.csv", 3, fps=24), "usda"),
    (lambda it: it.save("no/folder"), "cannot write"),
    (lambda it: it.save("it.toml"), "would be lost"),
    (lambda it: Simulation.load("it.toml"), "it.toml"),
    (lambda it: flockwork.sweep("it.toml", {"world.seed": 3}), "list of values"),
    (lambda it: flockwork.sweep("it.toml", {"world.sede": [3]}), "did you mean `seed`"),
    (lambda it: flockwork.to_pedpy(copy.copy(it).record(2)), "which axes"),
]


@pytest.mark.parametrize(("call", "message"), BAD_CALLS)
def test_bad_input_raises_and_changes_nothing(call, message):
    Path("it.toml").write_text("flocks.a = { spawn = { count = 4, radius = 2 }, cohesion = {} }")
    sim, untouched = Simulation("it.toml"), Simulation("it.toml")
    with pytest.raises(ValueError, match=message):
        call(sim)
    for it in (sim, untouched):
        it.spawn("a", count=1)
        it.step(5)
    assert sim.state_hash == untouched.state_hash
    assert [path.name for path in Path().iterdir()] == ["it.toml"]


def test_notes_and_results_that_are_not_finite_are_warnings():
    scenario = {**world(a={"spawn": {"count": 2}}), "behaviors": {"it": {"speed": "log(0)"}}}
    with pytest.warns(UserWarning, match="no flock applies"):
        sim = Simulation(scenario)
    sim.set("flocks.a.it", {})
    with pytest.warns(RuntimeWarning, match="behaviors.it.speed") as caught:
        sim.step()
    sim.step()
    assert len(caught) == 1
    with pytest.warns(RuntimeWarning, match="in 2 of the runs"):
        flockwork.sweep(scenario, set={"flocks.a.it": {}}, seeds=2, ticks=1)
