"""Runs rustdoc on a library against the dependencies of an ordinary build, denying warnings.

`cargo doc` would first check all of Bevy's renderer again. Usage:
cargo build --message-format json ... | rustdoc-built.py CRATE_DIRECTORY
"""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path


def main() -> None:
    crate = Path(sys.argv[1])
    manifest = tomllib.loads((crate / "Cargo.toml").read_text())
    libraries: dict[str, Path] = {
        message["target"]["name"]: Path(name)
        for message in map(json.loads, sys.stdin)
        for name in message.get("filenames", [])
        if name.endswith(".rlib")
    }
    names: list[str] = [name.replace("-", "_") for name in manifest["dependencies"]]
    built: Path = libraries[names[0]].parent
    command: list[str] = [
        *["rustdoc", str(crate / "src/lib.rs"), "--edition", "2024", "-D", "warnings"],
        *["--crate-name", crate.name.replace("-", "_"), "-L", str(built), "-o", str(built.parent / "doc")],
        *(f'--cfg=feature="{name}"' for name in manifest.get("features", {})),
        *(f"--extern={name}={libraries[name]}" for name in names),
    ]
    variables = {"CARGO_MANIFEST_DIR": str(crate.resolve()), "CARGO_PKG_VERSION": "0"}
    subprocess.run(command, env=os.environ | variables, check=True)


if __name__ == "__main__":
    main()
