"""What has been released stays. Running this file appends what is new to the listing."""

import inspect
import pickle
from pathlib import Path

import flockwork
import numpy as np

LISTING = Path(__file__).with_name("released.txt")
FIXTURES = Path(__file__).parents[2] / "flockwork-scenario" / "tests" / "fixtures"


def facts():
    items = {name: getattr(flockwork, name) for name in flockwork.__all__}
    members = vars(flockwork.Simulation)
    items |= {
        f"Simulation.{it}": getattr(flockwork.Simulation, it) for it in members if it[0] != "_"
    }
    for name, item in items.items():
        yield name
        if isinstance(item, property):
            yield from [f"{name} can be assigned"] if item.fset else []
            continue
        parameters = list(inspect.signature(item).parameters.values())
        yield f"{name} requires {[it.name for it in parameters if it.default is it.empty]}"
        for number, it in enumerate(parameters):
            default = "" if it.default is it.empty else f"={it.default!r}"
            place = f" at {number}" if it.kind is it.POSITIONAL_OR_KEYWORD else ""
            yield f"{name} takes {it.name}{default}{place}"


def test_every_released_name_and_argument_is_still_there():
    released = set(LISTING.read_text().splitlines())
    assert released
    assert released - set(facts()) == set()


def test_a_released_pickle_opens_with_its_wish_and_its_state():
    sim = pickle.loads((FIXTURES / "steered.pickle").read_bytes())
    sim.step(50)
    assert np.allclose(sim.velocities, [[0, 2, 0]], atol=1e-3)
    assert sim.state("age").tolist() == [57]


if __name__ == "__main__":
    LISTING.write_text("\n".join(sorted({*LISTING.read_text().splitlines(), *facts()})) + "\n")
