"""Run `factmill run` with its corpus read, shuffled and scored on Spark.

    spark-submit [SPARK OPTIONS] factmill_spark.py [--factmill BINARY] [FLAGS OF factmill run]

This file only moves lines. The binary does the rest, by the protocol in src/cluster/mod.rs.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pyspark import RDD, SparkContext, SparkFiles, StorageLevel

# The input that one Spark partition takes, as it is on disk.
BYTES_PER_GROUP = 16 << 20


def worker(binary: str, command: str, *files: str) -> Callable[[Iterable[str]], Iterator[str]]:
    """Pipe lines through the binary. A worker that fails raises before it yields any line."""

    def pipe(lines: Iterable[str]) -> Iterator[str]:
        program, *paths = map(SparkFiles.get, (binary, *files))
        with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as answer:
            given.writelines(f"{line}\n" for line in lines)
            given.seek(0)
            # On one thread, a task that is tried again prints the same lines.
            call = [program, "worker", command, *paths, "--threads", "1"]
            subprocess.run(call, stdin=given, stdout=answer, check=True)
            answer.seek(0)
            yield from (line.rstrip("\n") for line in answer)

    return pipe


class Driver:
    """Holds the corpus as groups of factmill's partitions, with one more for the file lines."""

    def __init__(self, binary: Path) -> None:
        self.spark = SparkContext(appName="factmill")
        self.spark.addFile(str(binary))
        self.binary = binary.name
        self.partitions = self.groups = 1
        self.corpus: RDD[tuple[int, str]] = self.spark.emptyRDD()
        self.fetched: tuple[int, list[tuple[int, str]]] = (-1, [])

    def split(self, tasks: list[str], size: int, partitions: int) -> list[str]:
        groups = min(partitions, max(self.spark.defaultParallelism, size // BYTES_PER_GROUP))
        self.partitions, self.groups = partitions, groups

        def keyed(line: str) -> tuple[int, str]:
            field = line[: line.index("\t")]
            return partitions if field == "file" else int(field), line

        files = self.spark.parallelize(tasks, len(tasks))
        lines = files.mapPartitions(worker(self.binary, "split")).map(keyed)
        self.corpus = lines.repartitionAndSortWithinPartitions(
            groups + 1, lambda partition: partition * groups // partitions
        ).persist(StorageLevel.DISK_ONLY)
        return self.load(partitions)

    def load(self, partition: int) -> list[str]:
        group = partition * self.groups // self.partitions
        if self.fetched[0] != group:
            self.fetched = group, self.spark.runJob(self.corpus, list, [group])
        return [line for key, line in self.fetched[1] if key == partition]

    def score(self, bundle: str) -> list[str]:
        self.spark.addFile(bundle)
        partitions = self.partitions
        segments = self.corpus.filter(lambda row: row[0] < partitions).values()
        return segments.mapPartitions(worker(self.binary, "score", Path(bundle).name)).collect()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--factmill", default="factmill", metavar="BINARY")
    args, flags = parser.parse_known_args()
    binary = shutil.which(args.factmill)
    if binary is None:
        parser.error(f"cannot find {args.factmill}; name the binary with --factmill")
    command = [binary, "run", "--driven", *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        assert run.stdin and run.stdout
        # A night with nothing new asks for nothing, and starts no executors.
        driver: Driver | None = None
        for line in run.stdout:
            driver = driver or Driver(Path(binary).resolve())
            [(name, arguments)] = json.loads(line).items()
            answer = getattr(driver, name)(**arguments)
            run.stdin.writelines(f"{line}\n" for line in [*answer, ""])
            run.stdin.flush()
    return run.returncode


if __name__ == "__main__":
    sys.exit(main())
