"""Plays the game of docs/guide-game.md, and looks at its window.

Usage: first_game.py PATH_TO_EXAMPLE [SCREENSHOT], on an X display of 1280 by 720.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from PIL import ImageGrab

VIEWER = Path(__file__).resolve().parents[1] / "crates" / "flockwork-viewer"
# The player stands in the middle of the window, and this box lies within the reach of its strike.
EAST_OF_THE_PLAYER = (670, 330, 715, 390)


def zombie_pixels() -> int:
    data = ImageGrab.grab(EAST_OF_THE_PLAYER).convert("RGB").tobytes()
    return sum(red > 2 * green + 30 for red, green in zip(data[::3], data[1::3], strict=True))


def wait_for(what: str, holds: Callable[[], bool], *keys: str) -> None:
    deadline = time.monotonic() + 180
    while not holds():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting for {what}")
        for key in keys:
            window = ["search", "--onlyvisible", "--name", ".", "windowfocus"]
            subprocess.run(["xdotool", *window, "keydown", key, "sleep", "0.5"], check=True)
            subprocess.run(["xdotool", "keyup", key], check=True)
        time.sleep(0.5)
    print("saw", what)


def main(program: str, screenshot: str | None = None) -> None:
    with subprocess.Popen([program], env={"BEVY_ASSET_ROOT": str(VIEWER), **os.environ}) as game:
        try:
            wait_for("zombies on the far side of the player", lambda: zombie_pixels() > 150)
            if screenshot:
                ImageGrab.grab((100, 0, 1000, 720)).resize((600, 480)).save(screenshot)
            wait_for("a strike clear them away", lambda: zombie_pixels() == 0, "space")
            assert game.poll() is None, "the game has ended"
        finally:
            game.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
