"""Draws each built-in scenario, and writes gallery.md. Usage: gallery.py FLOCKWORK"""

import subprocess
import sys
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).parent
INTRODUCTION = """\
# Gallery

To start from something that works, pick a built-in scenario. `flockwork show NAME` prints it,
and `just gallery` makes this page. This command animates one:

```sh
flockwork run school --ticks 100 --render school.gif
```

| Picture | Name | What it shows |
|---|---|---|
"""

# The flags for those whose last tick does not show their point.
FEWER = "--set flocks.boids.spawn.count=3000"
FLAGS = {
    "flock": "--set flocks.boids.spawn.count=2000",
    "starlings": "--ticks 700 --camera 20,15 --follow starlings",
    "murmuration": "--ticks 1000 --camera 20,15 --follow birds",
    "school": "--camera 0,70 --trails 0.5",
    "pillars": "--ticks 350",
    "metric-free": "--trails 4",
    "couzin": "--trails 2",
    "cucker-smale": "--trails 1",
    "rooms": "--ticks 500",
    "castle": "--ticks 450",
    "circle": "--ticks 900",
    "bottleneck": "--ticks 1000",
    "evacuation": "--ticks 750",
    "station": "--ticks 2250",
    "wolves-and-sheep": "--ticks 1500",
    "herd": "--ticks 600",
    "march": "--ticks 2250",
    "mill": "--trails 0.3",
    "swarmalators": "--color-by phase --color-period 6.283",
    "ballerini": "--ticks 330 --trails 0.5",
    **dict.fromkeys(["classic", "planar", "topological", "clumped"], FEWER),
    "settled": "--set flocks.boids.spawn.count=10000",
}


def main(flockwork: str) -> None:
    page = INTRODUCTION
    for line in subprocess.check_output([flockwork, "list"], text=True).splitlines():
        name, summary = line.split(maxsplit=1)
        if name.startswith("bench-"):
            continue
        picture = f"images/gallery/{name}.png"
        path = DOCS / picture
        path.parent.mkdir(exist_ok=True)
        flags = ["--no-expect", "--size", "330x220", *FLAGS.get(name, "").split()]
        subprocess.check_output([flockwork, "run", name, "--render", str(path), *flags])
        Image.open(path).convert("RGB").quantize(64, Image.Quantize.MAXCOVERAGE).save(path)
        page += f"| ![The scenario {name}]({picture}) | `{name}` | {summary} |\n"
    (DOCS / "gallery.md").write_text(page)


if __name__ == "__main__":
    main(*sys.argv[1:])
