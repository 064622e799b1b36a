"""Checks that a program which follows the released manual still works.

With --changed, it leaves out the examples that today's manual has too, which the other tests run.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import names
from examples import Examples, linked_programs
from manual import RELEASE, ROOT, blocks, export, pages


def files_of(program: Path) -> dict[str, str]:
    files = program.parent.glob("*") if program.name == "main.rs" else [program]
    return {file.name: file.read_text() for file in files if file.exists()}


def problems(release: Path, only_changed: bool) -> Iterator[str]:
    if gone := names.gone(release):
        yield f"The manual shows {', '.join(gone)}, which today's code lacks."
        return

    def today(path: Path) -> Path:
        return ROOT / path.relative_to(release)

    examples, count = Examples(), 0
    programs = sorted({it for page in pages(release) for it in linked_programs(page)})
    for path in pages(release) + programs:
        is_page = path.suffix == ".md"
        content = blocks if is_page else files_of
        if content(path) and not (only_changed and content(path) == content(today(path))):
            count += 1
            with tempfile.TemporaryDirectory() as desk:
                failures = (examples.page if is_page else examples.program)(path, Path(desk))
                yield from (f"{path.relative_to(release)}: {it}" for it in failures)
    print(f"Ran the examples of {count} pages and programs of {RELEASE}.")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        export(release := Path(folder).resolve())
        found = list(problems(release, "--changed" in sys.argv))
    if found:
        help = "Keep it working, or give the upgrade step under 'Removed' in CHANGELOG.md."
        sys.exit("\n".join([*found, help]))


if __name__ == "__main__":
    main()
