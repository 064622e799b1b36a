"""Writing Python's values as TOML, and arrays of boids and triangles as the files that it names."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from ._values import each, floats, unused_axis, vectors

# Each key of a spawn that takes an array, with its columns and its word in `read`.
SPAWN_ARRAYS = {
    "positions": ("x,y,z", None),
    "velocities": ("vx,vy,vz", None),
    "goals": ("goal_x,goal_y,goal_z", "goal"),
    "radii": ("radius", "radius"),
    "cruise_speeds": ("cruise_speed", "cruise_speed"),
}


class Writer:
    """Writes values for a world in `space`, and collects the `files` that stand for arrays."""

    def __init__(self, space: str | None) -> None:
        self.space = space
        self.files: list[tuple[str, str]] = []

    def lines(self, table: Mapping[str, object], above: tuple[str, ...] = ()) -> Iterator[str]:
        """A line for each setting, so that an error quotes no more than that."""
        for name, value in table.items():
            key = (*above, name)
            if isinstance(value, Mapping) and value and len(key) < 3:
                yield from self.lines(self.with_files(value, key), key)
            else:
                yield f"{'.'.join(map(bare, key))} = {self.text(value, key)}"

    def text(self, value: object, key: tuple[str, ...]) -> str:
        match value:
            case np.floating():
                return repr(float(value))
            case np.ndarray() | np.generic():
                return self.text(value.tolist(), key)
            case bool():
                return str(value).lower()
            case int() | float():
                return repr(value + 0)
            case str() | os.PathLike():
                return json.dumps(os.fsdecode(value), ensure_ascii=False)
            case Mapping():
                entries = self.with_files(value, key).items()
                pairs = (f"{bare(name)} = {self.text(it, (*key, name))}" for name, it in entries)
                return "{ " + ", ".join(pairs) + " }"
            case list() | tuple() | range():
                return "[" + ", ".join(self.text(item, key) for item in value) + "]"
            case _ if hasattr(value, "columns") and key[-1] == "spawn":
                raise ValueError('a table of boids goes into a spawn as `{"positions": table}`')
            case _ if hasattr(value, "__array__"):
                return self.text(np.asarray(value), key)
        raise ValueError(
            f"`{'.'.join(key)}` is {value!r}, which a scenario cannot hold; [] is none"
        )

    def with_files(self, table: Mapping[str, object], key: tuple[str, ...]) -> Mapping[str, object]:
        """Puts a `file` in place of the arrays of a spawn or a mesh."""
        parts = [part for part in ".".join(key).split(".") if not part.isdigit()]
        parts = parts[2:] if parts[:2] == ["events", "set"] else parts
        if not parts:
            return table
        if parts[-1] == "spawn" and not SPAWN_ARRAYS.keys().isdisjoint(table):
            return self.spawn(dict(table))
        if parts[-1] == "spawn" and "position" in table:
            raise ValueError("a spawn has no key `position`; did you mean `positions`?")
        if "vertices" in table and (parts[-1] == "formation" or parts[0] == "obstacles"):
            if "file" in table:
                raise ValueError("a mesh takes either `vertices` or `file`")
            rest = dict(table)
            mesh = obj_text(rest.pop("vertices"), rest.pop("triangles", ()))
            return {**rest, "file": self.file(mesh)}
        return table

    def spawn(self, table: dict[str, object]) -> dict[str, object]:
        arrays = {name: table.pop(name) for name in SPAWN_ARRAYS if name in table}
        if "positions" not in arrays:
            raise ValueError(f"a spawn with `{next(iter(arrays))}` needs `positions`")
        if others := [name for name in table if name != "flock"]:
            allowed = ", ".join(f"`{name}`" for name in list(SPAWN_ARRAYS)[1:])
            raise ValueError(f"a spawn with `positions` takes {allowed}, but not `{others[0]}`")
        count, columns = len(vectors("positions", arrays["positions"], self.space)), []
        for name, array in arrays.items():
            is_vector = "," in SPAWN_ARRAYS[name][0]
            rows = vectors(name, array, self.space) if is_vector else floats(name, array).ravel()
            if not np.isfinite(rows).all():
                row = np.argwhere(~np.isfinite(rows))[0, 0]
                raise ValueError(f"row {row}: `{name}` must be finite")
            columns.append(each(name, rows, count))
        if count == 0:
            return {**table, "count": 0}
        header = ",".join(SPAWN_ARRAYS[name][0] for name in arrays).split(",")
        cells = np.column_stack(columns)
        # The reader would remark on a column that it ignores.
        if "goals" in arrays and (axis := unused_axis(self.space)):
            column = header.index("goal_x") + axis
            del header[column]
            cells = np.delete(cells, column, axis=1)
        text = ",".join(header) + "\n" + lines(",".join(["%.9g"] * cells.shape[1]), cells)
        read = [word for name in arrays if (word := SPAWN_ARRAYS[name][1])]
        return {**table, "file": self.file(text), "read": read}

    def file(self, text: str) -> str:
        name = f"<arrays {hashlib.sha256(text.encode()).hexdigest()[:16]}>"
        self.files.append((name, text))
        return name


def bare(name: object) -> str:
    if not isinstance(name, str):
        raise ValueError(f"a key must be a string, but one is {name!r}")  # noqa: TRY004
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else json.dumps(name, ensure_ascii=False)


def lines(form: str, rows: ArrayLike) -> str:
    array = np.asarray(rows)
    return f"{form}\n" * len(array) % tuple(array.ravel().tolist())


def obj_text(vertices: object, triangles: object) -> str:
    points, corners = vectors("vertices", vertices, None), np.asarray(triangles)
    if corners.shape[1:] != (3,) or corners.dtype.kind not in "iu":
        raise ValueError("a mesh with `vertices` needs `triangles`, as whole numbers in (N, 3)")
    if ((corners < 0) | (corners >= len(points))).any():
        raise ValueError(f"`triangles` must be rows of `vertices`, from 0 to {len(points) - 1}")
    return lines("v %.9g %.9g %.9g", points) + lines("f %d %d %d", corners.astype(np.int64) + 1)
