"""Running a scenario for a grid of settings and seeds."""

import tomllib
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._progress import Progress, reporting
from ._scenario import Source, assignment, read
from ._toml import Writer
from ._values import Columns, thread_count, whole

Values: TypeAlias = Iterable[object]
Grid: TypeAlias = (
    Mapping[str, Values] | Mapping[tuple[str, ...], Values] | Mapping[str | tuple[str, ...], Values]
)


def sweep(
    scenario: Source,
    vary: Grid | None = None,
    *,
    seeds: int = 1,
    seed: int | None = None,
    ticks: int | None = None,
    set: Mapping[str, object] | None = None,
    measure: str | Sequence[str] = (),
    flock: str | None = None,
    burn_in: int | None = None,
    every: int = 1,
    carry: bool = False,
    threads: int | None = None,
    progress: Progress = False,
) -> Columns:
    """Runs every combination of the values in `vary`, and gives the columns of `flockwork sweep`.

    `vary` maps a dotted key to its values. Keys that change together are a tuple, with a tuple of
    values for each step. The other arguments are the command's flags.
    """
    if every != 1 and burn_in is None:
        raise ValueError("`every` is for the mean after a `burn_in`")
    source = read(scenario, set, seed, ticks)
    writer = Writer(source.get("world.space"))
    axes = [axis(writer, keys, values) for keys, values in (vary or {}).items()]
    source.give(writer.files)
    settings = {
        "axes": [(first, others) for first, *others in axes],
        "seeds": whole("seeds", seeds, 1),
        "carry": bool(carry),
        "burn_in": None if burn_in is None else whole("burn_in", burn_in),
        "every": whole("every", every, 1),
        "measure": [measure] if isinstance(measure, str) else list(measure),
        "flock": flock,
        "threads": thread_count(threads),
    }
    with reporting(progress, "runs") as report:
        header, rows, warning = _core.sweep(source, settings, report)
    if warning:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)

    varied, counts, metrics, hashes = zip(*rows, strict=True)
    columns = [
        *(setting_column(texts) for texts in zip(*varied, strict=True)),
        *(
            np.array(it, np.int64 if max(it) < 2**63 else np.uint64)
            for it in zip(*counts, strict=True)
        ),
        *np.array(metrics, np.float64).T,
        np.array(hashes),
    ]
    return dict(zip(header, columns, strict=True))


def axis(writer: Writer, keys: str | tuple[str, ...], values: Values) -> list[str]:
    """The text of `--vary` and of each `--with`."""
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise ValueError(f"{keys!r} needs a list of values to try, but has {values!r}")  # noqa: TRY004
    if isinstance(keys, str):
        keys, values = (keys,), [(value,) for value in values]
    texts: list[list[str]] = [[] for _ in keys]
    for step in values:
        if not isinstance(step, tuple | list | np.ndarray) or len(step) != len(keys):
            raise ValueError(f"{keys!r} needs {len(keys)} values in each step, but has {step!r}")
        for column, key, value in zip(texts, keys, step, strict=True):
            column.append(assignment(writer, key, value).removeprefix(f"{key}="))
    if not (texts and texts[0]):
        raise ValueError(f"{keys!r} has no values to try")
    return [f"{key}={','.join(column)}" for key, column in zip(keys, texts, strict=True)]


def setting_column(texts: Sequence[str]) -> NDArray[np.generic]:
    """Numbers, truth values and words are themselves. Anything else stays TOML."""
    values = [tomllib.loads(f"it={text}")["it"] for text in texts]
    kinds = {type(value) for value in values}
    return np.array(values if kinds <= {int, float} or kinds in ({bool}, {str}) else texts)
