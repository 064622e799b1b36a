import os
import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    """Runs the binary that FLOCKWORK_COMMAND names, or else the wheel's."""
    program = os.environ.get("FLOCKWORK_COMMAND")
    program = [program] if program else [sys.executable, "-m", "flockwork"]

    def run(*words, status=0):
        result = subprocess.run(
            [*program, *map(str, words)], capture_output=True, text=True, check=False
        )
        assert result.returncode == status, result.stderr
        return result.stderr if status else result.stdout

    return run
