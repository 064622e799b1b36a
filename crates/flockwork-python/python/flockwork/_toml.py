"""Writing Python's values as TOML, and setting aside the arrays of boids and triangles."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._values import Floats, each, header_of, numbers, vectors

# Each key of a spawn that takes an array, and whether its rows are vectors.
SPAWN_ARRAYS = {
    "positions": True,
    "velocities": True,
    "goals": True,
    "radii": False,
    "cruise_speeds": False,
}

Indices: TypeAlias = NDArray[np.uint32]


class Writer:
    """Writes values for a world in `space`, and collects the `files` that stand for arrays."""

    def __init__(self, space: str | None) -> None:
        self.space = space
        self.files: list[tuple[str, dict[str, Floats], Indices | None]] = []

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
            case np.ndarray() | np.generic() if not header_of(value):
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
            case _ if header_of(value) and key[-1] == "spawn":
                raise ValueError('a table of boids goes into a spawn as `{"positions": table}`')
            case _ if header_of(value):
                rows = vectors(key[-1], value, self.space)
                return self.text(rows[0] if getattr(value, "ndim", 2) == 1 else rows, key)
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
            file = self.mesh(rest.pop("vertices"), rest.pop("triangles", ()))
            return {**rest, "file": file}
        return table

    def spawn(self, table: dict[str, object]) -> dict[str, object]:
        arrays = {name: table.pop(name) for name in SPAWN_ARRAYS if name in table}
        if "positions" not in arrays:
            raise ValueError(f"a spawn with `{next(iter(arrays))}` needs `positions`")
        if others := [name for name in table if name != "flock"]:
            allowed = ", ".join(f"`{name}`" for name in list(SPAWN_ARRAYS)[1:])
            raise ValueError(f"a spawn with `positions` takes {allowed}, but not `{others[0]}`")
        count, columns = len(vectors("positions", arrays["positions"], self.space)), {}
        for name, array in arrays.items():
            rows = vectors(name, array, self.space) if SPAWN_ARRAYS[name] else numbers(name, array)
            if not np.isfinite(rows).all():
                row = np.argwhere(~np.isfinite(rows))[0, 0]
                raise ValueError(f"row {row}: `{name}` must be finite")
            columns[name] = each(name, rows, count).flatten()
        return {**table, "file": self.file(columns)} if count else {**table, "count": 0}

    def mesh(self, vertices: object, triangles: object) -> str:
        points, corners = vectors("vertices", vertices, None), np.asarray(triangles)
        if corners.shape[1:] != (3,) or corners.dtype.kind not in "iu":
            raise ValueError("a mesh with `vertices` needs `triangles`, as whole numbers in (N, 3)")
        if ((corners < 0) | (corners >= len(points))).any():
            raise ValueError(f"`triangles` must be rows of `vertices`, from 0 to {len(points) - 1}")
        return self.file({"vertices": points.flatten()}, corners.astype(np.uint32).flatten())

    def file(self, columns: dict[str, Floats], indices: Indices | None = None) -> str:
        """Sets arrays aside, under a name that follows from their content."""
        digest = hashlib.sha256(b"" if indices is None else indices.tobytes())
        for key, column in columns.items():
            digest.update(key.encode() + column.tobytes())
        name = f"<arrays {digest.hexdigest()[:16]}>"
        self.files.append((name, columns, indices))
        return name


def bare(name: object) -> str:
    if not isinstance(name, str):
        raise ValueError(f"a key must be a string, but one is {name!r}")  # noqa: TRY004
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else json.dumps(name, ensure_ascii=False)
