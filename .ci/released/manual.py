"""The manual of the last release, as git has it, and the upgrade steps since then."""

import io
import re
import tarfile
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, run

RELEASE: str = "60e712a"
ROOT: Path = Path(__file__).resolve().parents[2]
FENCE: re.Pattern[str] = re.compile(r"^```([^\n]*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Block:
    language: str
    text: str


def export(folder: Path) -> None:
    """Puts the files of the release into `folder`."""
    archive = run(["git", "archive", RELEASE], cwd=ROOT, stdout=PIPE, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")


def pages(tree: Path) -> list[Path]:
    return [tree / "README.md", *sorted(tree.glob("docs/*.md"))]


def blocks(page: Path) -> list[Block]:
    text = page.read_text() if page.exists() else ""
    return [Block(language, body) for language, body in FENCE.findall(text)]


def upgrades() -> dict[str, str]:
    """The rows "| `old` | `new` …" under "Removed" in the changelog: each old name and its new."""
    changes = (ROOT / "CHANGELOG.md").read_text().split(f"\n## {RELEASE}")[0]
    sections = re.findall(r"^### Removed\n(.*?)(?=^#|\Z)", changes, re.DOTALL | re.MULTILINE)
    return dict(re.findall(r"^\| `([^`]+)` \|[^`|]*`([^`]+)`", "".join(sections), re.MULTILINE))


def upgraded(text: str) -> str:
    """An example after the upgrade steps."""
    for old, new in upgrades().items():
        text = re.sub(rf"(?<![\w-]){re.escape(old)}(?![\w-])", new.replace("\\", r"\\"), text)
    return text
