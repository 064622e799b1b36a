import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1]
PAGES = [
    page for page in (PACKAGE.parents[1] / "docs").rglob("*.md") if "```python" in page.read_text()
]


@pytest.mark.parametrize("example", sorted(PACKAGE.glob("examples/*.py")), ids=lambda it: it.name)
def test_an_example_passes_its_own_check(example):
    assert subprocess.check_output([sys.executable, example])


def test_the_code_of_the_manual_runs():
    assert PAGES
    for page in PAGES:
        blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
        subprocess.run([sys.executable, "-c", "".join(blocks)], check=True)
