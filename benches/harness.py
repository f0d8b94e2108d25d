"""Runs and times programs, and prints tables."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

LARGE_SET = "wikipedia-freebase"


@dataclass(frozen=True)
class Usage:
    stdout: str
    stderr: str
    seconds: float
    megabytes: int


def run(command: Sequence[str | Path], folder: Path) -> Usage:
    """Run a command that must succeed, and measure its wall time and peak memory."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.monotonic()
        process = subprocess.Popen(command, cwd=folder, stdout=out, stderr=err)
        _, status, resources = os.wait4(process.pid, 0)
        seconds = time.monotonic() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        stdout, stderr = out.read().decode(), err.read().decode()
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{stderr}")
    return Usage(stdout, stderr, seconds, resources.ru_maxrss * 1024 // 1_000_000)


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
