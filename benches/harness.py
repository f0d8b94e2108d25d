"""Runs and times programs, and prints tables."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

LARGE_SET = "wikipedia-freebase"
SETS = (LARGE_SET, "redocred", "semeval", "stance")


@dataclass(frozen=True)
class Usage:
    stdout: str
    stderr: str
    seconds: float
    megabytes: int


def run(command: Sequence[str | Path], folder: Path) -> Usage:
    """Run a command that must succeed, and measure its wall time and peak memory."""
    with tempfile.NamedTemporaryFile("r") as usage:
        # GNU time stands between, since a child's peak would start from this process's own.
        timed: list[str | Path] = ["time", "--format=%M", f"--output={usage.name}", *command]
        started = time.monotonic()
        done = subprocess.run(timed, cwd=folder, capture_output=True, check=False)
        seconds = time.monotonic() - started
        if done.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr.decode()}")
        megabytes = int(usage.read()) * 1024 // 1_000_000
    return Usage(done.stdout.decode(), done.stderr.decode(), seconds, megabytes)


def corpus_of(split: Path) -> Path:
    return next(split.glob("corpus.*"))


@dataclass(frozen=True)
class Bench:
    binary: Path
    data: Path
    tools: Path
    scratch: Path

    def factmill(self, *args: str | Path) -> Usage:
        return run([self.binary, *args], self.scratch)

    def tool(self, script: str, *args: str | Path) -> Usage:
        return run([sys.executable, "-B", self.tools / script, *args], self.scratch)

    @staticmethod
    def inputs(split: Path) -> list[str | Path]:
        return ["--kb", split / "kb.tsv.gz", "--corpus", corpus_of(split)]


class Table:
    def __init__(self, *header: str) -> None:
        self.row(*header)
        print("|---" * len(header) + "|")

    def row(self, *cells: str | float) -> None:
        shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
        print("| " + " | ".join(shown) + " |", flush=True)
