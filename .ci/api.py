"""Fails if anything that the API reference showed in a release is gone or changed.

Usage: cargo build --message-format json ... | api.py [--add] CRATE...

The released API of each crate is listed in the folder `api`, a fact to a line. `--add` appends what
has become public since, which is done when a version is released.

rustdoc is given a stub that re-exports the whole built crate. So an item reads the same whichever
crate defines it, and no dependency has to be compiled again.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from bs4 import BeautifulSoup, Tag

ROOT = Path(__file__).resolve().parent.parent

# docs/compatibility.md leaves the accumulators of the built-in behaviors free to change, and all
# their states but the listed ones.
NOT_KEPT = re.compile(
    r"behavior for .* \| type "
    r"(Accumulator(<L: Lanes>)?|Hits|Misses|"
    r"State(?! = (Arrive|FollowPath|Formation|Formula|Navigate|Wander)State)) =",
    re.IGNORECASE,
)
# No program can name the unstable auto traits, or rely on a trait's absence.
NOT_NAMEABLE = re.compile(r"impl(<.*>)? (!|Freeze|UnsafeUnpin)")
# Deriving `SystemParam` writes a bound for each private field, which holds for every user.
PRIVATE_BOUNDS = re.compile(r"(?<=QueryFilter \+ 'static), .*: ReadOnlySystemParam$", re.MULTILINE)
# These parts of a page belong to other crates.
FOREIGN = re.compile(
    r'<h2 id="deref-methods.*?(?=<h2 id="trait-impl)|<h2 id="blanket-impl.*', re.DOTALL
)


def text(tag: Tag) -> str:
    for where in tag.select(".where"):
        where.insert_before(" ")
    words = " ".join(tag.get_text().replace("ⓘ", "").split())
    return re.sub(r",? ?(\)|$)", r"\1", words).replace("( ", "(")


def declaration(page: BeautifulSoup) -> Iterator[str]:
    """The item's own declaration. What may grow is cut down to its first line."""
    code = page.select_one("pre.item-decl")
    if code is None:
        return
    for toggle in code.select("summary"):
        toggle.decompose()
    whole = text(code)
    is_trait = re.match(r"pub (unsafe )?trait ", whole) is not None
    may_grow = is_trait or whole.startswith("#[non_exhaustive]") or "private fields" in whole
    yield re.split(r"[ ,]\{|\(/\*", whole)[0] if may_grow else whole
    if is_trait and "Sealed" not in whole:
        headings = 'h2[id^="required-"] + .methods .code-header'
        yield "requires " + "; ".join(sorted(text(item) for item in page.select(headings)))
    if is_trait and page.select_one("#dyn-compatibility") is None:
        yield "is dyn compatible"


def members(page: BeautifulSoup) -> Iterator[str]:
    """Fields, variants, the items of a trait, and what a type has from its impls."""
    for member in page.select(".structfield > code, .methods .code-header"):
        yield text(member)
    for variant in page.select("section.variant"):
        name = text(variant).lstrip("§")
        yield name
        for field in page.select(f'[id^="{variant["id"]}.field."] > code'):
            yield f"{name} | {text(field)}"
    lists = ("implementations", "trait-implementations", "synthetic-implementations")
    for impl in page.select(", ".join(f"#{name}-list .impl > .code-header" for name in lists)):
        header = text(impl)
        block = impl.find_parent("details", class_="implementors-toggle")
        is_inherent = impl.find_parent(id="implementations-list") is not None
        if not is_inherent:
            yield header
        items = ".impl-items .code-header" if is_inherent else ".associatedtype > .code-header"
        for item in block.select(items) if block else []:
            yield f"{header} | {text(item)}"
    for impl in page.select('section.impl[id^="impl-"] > .code-header'):
        if impl.find_parent(id=re.compile("implementations-list")) is None:
            yield text(impl)


def documented(crate: str, library: Path) -> Iterator[str]:
    name = crate.replace("-", "_")
    with tempfile.TemporaryDirectory() as folder:
        stub = Path(folder, "stub.rs")
        stub.write_text(f"#[doc(inline)] pub extern crate {name};")
        dependencies = library.parent if library.parent.name == "deps" else library.parent / "deps"
        command = ["rustdoc", str(stub), "--edition", "2024", "--cap-lints", "allow", "-o", folder]
        command += ["-L", str(dependencies), f"--extern={name}={library}"]
        subprocess.run(command, check=True)
        pages = Path(folder, "stub", name)
        for path in pages.rglob("*.*.html"):
            page = BeautifulSoup(FOREIGN.sub("", path.read_text()), "html.parser")
            if page.select_one("main") is None:
                continue  # It redirects from a private path.
            item = "::".join([*path.parent.relative_to(pages).parts, path.name.split(".")[1]])
            # The prelude only repeats items, whose members are listed where they belong.
            facts = [*declaration(page), *([] if "prelude::" in item else members(page))]
            for fact in facts:
                if not (NOT_NAMEABLE.match(fact) or NOT_KEPT.search(fact)):
                    yield PRIVATE_BOUNDS.sub("", f"{item}: {fact}")


def features(crate: str) -> Iterator[str]:
    manifest = tomllib.loads((ROOT / "crates" / crate / "Cargo.toml").read_text())
    table: dict[str, list[str]] = manifest.get("features", {})
    yield from (f"feature {name}" for name in table)
    yield from (f"default feature {name}" for name in table.get("default", []))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--add", action="store_true")
    parser.add_argument("crates", nargs="+")
    arguments = parser.parse_args()
    libraries: dict[str, Path] = {
        message["target"]["name"]: Path(name)
        for message in map(json.loads, sys.stdin)
        for name in message.get("filenames", [])
        if name.endswith(".rlib")
    }
    lost: list[str] = []
    for crate in arguments.crates:
        listing = ROOT / ".ci" / "api" / f"{crate}.txt"
        released = set(PRIVATE_BOUNDS.sub("", listing.read_text()).splitlines())
        present = {*documented(crate, libraries[crate.replace("-", "_")]), *features(crate)}
        lost += [f"{crate}: {fact}" for fact in sorted(released - present)]
        print(f"{crate}: {len(released & present)} of {len(released)} released facts hold")
        if arguments.add:
            listing.write_text("".join(f"{fact}\n" for fact in sorted(released | present)))
    if lost:
        sys.exit("\n".join(["These were released, and are now gone or changed:", *lost]))


if __name__ == "__main__":
    main()
