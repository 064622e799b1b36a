"""Fails if the modules of a crate import each other in a circle. Usage: layers.py [CHECKOUT]

Within every folder, the files and subfolders have to depend on each other one way. A name counts as
an import of the file that defines it, however many re-exports lie between. Unit tests are left out.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

Name = tuple[str, ...]

# The modules in these folders may not import each other at all.
INDEPENDENT: dict[str, set[Name]] = {"flockwork-core": {("tick",)}}

NOT_CODE = re.compile(r"""//[^\n]*|r(#*)".*?"\1|'(?:\\.|[^\\'])'|"(?:\\.|[^\\"])*\"""", re.DOTALL)
UNIT_TESTS = re.compile(r"^#\[cfg\(test\)\]\nmod \w+ \{.*?^\}", re.DOTALL | re.MULTILINE)
TEST_FILE = re.compile(r"#\[cfg\(test\)\]\s*(?:pub\S* )?mod (\w+);")
INLINE_MODULE = re.compile(r"^(?:pub\S* )?mod (\w+) \{(.*?)^\}", re.DOTALL | re.MULTILINE)
USE = re.compile(r"\b(pub(?:\([^)]*\))?\s+)?use\s+([\w:{},*\s$]+);")
PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")


@dataclass
class Module:
    """What one module imports, by the name that it gives to it, and the code that remains."""

    file: Name
    code: str
    imports: dict[str, Name] = field(default_factory=dict)
    globs: list[Name] = field(default_factory=list)
    private: list[Name] = field(default_factory=list)


def expand(tree: str) -> Iterator[tuple[str, Name]]:
    """The paths in the tree of a `use`, each with the name that it is bound to."""
    prefixes: list[Name] = [()]
    path: Name = ()
    alias = ""
    tokens = iter(re.findall(r"\w+|[{},*]", tree + ","))
    for token in tokens:
        if token == "{":
            prefixes.append(prefixes[-1] + path)
            path = ()
        elif token == "as":
            alias = next(tokens)
        elif token in ",}":
            if path:
                whole = prefixes[-1] + (() if path == ("self",) else path)
                yield alias or whole[-1], whole
            path, alias = (), ""
            if token == "}":
                prefixes.pop()
        else:
            path += (token,)


def parse(name: Name, file: Name, code: str) -> Iterator[tuple[Name, Module]]:
    for inner, body in INLINE_MODULE.findall(code):
        yield from parse((*name, inner), file, body)
    code = INLINE_MODULE.sub("", code)
    module = Module(file, USE.sub("", code))
    for public, tree in USE.findall(code):
        for alias, path in expand(tree):
            if alias == "*":
                module.globs.append(path[:-1])
            else:
                module.imports[alias] = path
                module.private += [] if public else [path]
    yield name, module


def read_crate(source: Path) -> dict[Name, Module]:
    modules: dict[Name, Module] = {}
    test_files: set[Name] = set()
    for path in sorted(source.rglob("*.rs")):
        name = path.relative_to(source).with_suffix("").parts
        name = name[:-1] if name[-1] in ("mod", "lib") else name
        code = UNIT_TESTS.sub("", NOT_CODE.sub("", path.read_text()))
        test_files |= {(*name, test) for test in TEST_FILE.findall(code)}
        modules.update(parse(name, name, code))
    return {name: module for name, module in modules.items() if module.file not in test_files}


def resolve(modules: dict[Name, Module], start: Name, path: Name) -> Name | None:
    """The module that `path` names or that defines what it names, unless that is another crate."""
    here = start
    for depth, step in enumerate(path):
        module = modules[here]
        if step in ("crate", "self", "super"):
            here = {"crate": (), "self": here, "super": here[:-1]}[step]
        elif (*here, step) in modules and (depth + 1 < len(path) or step not in module.imports):
            here = (*here, step)
        elif step in module.imports and (
            module.imports[step][0] != step or (*here, step) in modules
        ):
            return resolve(modules, here, module.imports[step] + path[depth + 1 :])
        else:
            for glob in module.globs:
                other = resolve(modules, here, glob) if glob[0] in ("crate", "super") else None
                if other is not None and step in modules[other].imports:
                    return resolve(modules, other, path[depth:])
            return here if depth > 0 else None
    return here


def dependencies(modules: dict[Name, Module], name: Name) -> Iterator[Name]:
    """The files that a module uses. A re-export alone is no use."""
    module = modules[name]
    paths = module.private + module.globs
    paths += [tuple(path.split("::")) for path in PATH.findall(module.code)]
    if module.globs:
        paths += [(word,) for word in set(re.findall(r"\b[A-Z]\w+", module.code))]
    for path in paths:
        if (target := resolve(modules, name, path)) is not None:
            yield modules[target].file


def faults(crate: Path) -> Iterator[str]:
    modules = read_crate(crate / "src")
    folders: dict[Name, dict[str, set[str]]] = {}
    examples: dict[tuple[Name, str, str], str] = {}
    for name, module in modules.items():
        for target in dependencies(modules, name):
            pairs = enumerate(zip(module.file, target, strict=False))
            for depth, (user, used) in pairs:
                if user != used:
                    folders.setdefault(target[:depth], {}).setdefault(user, set()).add(used)
                    example = f"{'::'.join(module.file)} imports {'::'.join(target)}"
                    examples[target[:depth], user, used] = example
                    break
    for folder, graph in folders.items():
        if folder in INDEPENDENT.get(crate.name, set()):
            for user, all_used in graph.items():
                for used in all_used:
                    yield f"{examples[folder, user, used]}, and they have to be independent"
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            circle: list[str] = error.args[1][::-1]
            steps = (examples[folder, *pair] for pair in pairwise(circle))
            yield f"a circle: {', '.join(steps)}"


def main() -> None:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    crates = [*sorted((root / "crates").iterdir()), root / "benches"]
    found = [f"{crate.name}: {fault}" for crate in crates for fault in faults(crate)]
    if found:
        sys.exit("\n".join(found))
    print(f"no import circle in {len(crates)} crates")


if __name__ == "__main__":
    main()
