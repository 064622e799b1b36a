"""Drives the viewer with real keys and clicks, and looks at its window.

Usage: viewer.py PATH_TO_VIEWER, on an X display of 1280 by 720. Needs xdotool and Pillow.
"""

import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from pathlib import Path

from PIL import ImageGrab

Pixel = tuple[int, int]

# One green flock stands still in the upper left, and the target is in the middle.
SCENARIO: str = """
world = { space = "xy", bounds = { kind = "bounce", min = [-50, -50], max = [50, 50] } }
targets.bait.position = [0, 0]

[flocks.a]
spawn = { count = 40, center = [-25, 25], radius = 8 }
motion.cruise_speed = 0
color = "#00ff00"
"""
PANEL: int = 370
MIDDLE: Pixel = ((PANEL + 1280) // 2, 360)
SAVE_BUTTON: Pixel = (40, 79)


def pixels(test: Callable[[int, int, int], bool]) -> list[Pixel]:
    """Those to the right of the panel whose red, green and blue pass the test."""
    data = ImageGrab.grab().convert("RGB").tobytes()
    places = ((x, y) for y in range(0, 720, 2) for x in range(PANEL + 10, 1280, 2))
    return [(x, y) for x, y in places if test(*data[(at := 3 * (y * 1280 + x)) : at + 3])]


def boids() -> list[Pixel]:
    return pixels(lambda red, green, blue: green > 150 and red < 50 and blue < 50)


def banner() -> list[Pixel]:
    return pixels(lambda red, green, blue: 120 < red < 160 and green < 50 and blue < 60)


def white() -> list[Pixel]:
    return pixels(lambda red, green, blue: min(red, green, blue) > 200)


def wait_for(what: str, holds: Callable[[], bool], meanwhile: Callable[[], None] = lambda: None) -> None:
    deadline = time.monotonic() + 120
    while not holds():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting for {what}")
        meanwhile()
        time.sleep(0.5)
    print("saw", what)


def xdotool(words: str) -> None:
    subprocess.run(["xdotool", *words.split()], check=True)


def click(pixel: Pixel) -> None:
    xdotool(f"mousemove {pixel[0]} {pixel[1]} sleep 1 click 1 sleep 1")


def all_in(found: list[Pixel], is_left: bool) -> bool:
    return len(found) > 200 and all((x < MIDDLE[0]) == is_left and y < MIDDLE[1] for x, y in found)


def drive(file: Path) -> None:
    wait_for("boids in the upper left", lambda: all_in(boids(), is_left=True))
    xdotool("search --name Flockwork: windowfocus --sync")

    def is_marked() -> bool:
        return any(x < MIDDLE[0] - 50 and y < MIDDLE[1] - 50 for x, y in white())

    assert not is_marked()
    wait_for("a ring around a clicked boid", is_marked, lambda: click(boids()[0]))

    x, y = MIDDLE
    xdotool(f"mousemove {x} {y} sleep 1 mousedown 1 mousemove {x + 131} {y + 131} sleep 1 mouseup 1")
    saved = file.with_name("s-tuned.toml")
    wait_for("a saved file", saved.exists, lambda: click(SAVE_BUTTON))
    # The bounds and a margin of a tenth are 720 pixels high, so 131 are 20 units.
    position = tomllib.loads(saved.read_text())["targets"]["bait"]["position"]
    assert [round(coordinate) for coordinate in position] == [20, -20, 0], position

    assert not banner()
    saved.write_text(SCENARIO.replace("count", "cuont"))
    wait_for("an error beside the boids", lambda: len(banner()) > 200 and all_in(boids(), True))
    saved.write_text(SCENARIO.replace("[-25, 25]", "[25, 25]"))
    wait_for("the mended file's boids", lambda: all_in(boids(), is_left=False) and not banner())
    wait_for("other colors after the key 2", lambda: not boids(), lambda: xdotool("key 2"))


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory) / "s.toml"
        file.write_text(SCENARIO)
        with subprocess.Popen([sys.argv[1], file]) as viewer:
            try:
                drive(file)
                assert viewer.poll() is None, "the viewer has ended"
            finally:
                viewer.kill()


if __name__ == "__main__":
    main()
