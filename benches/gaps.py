#!/usr/bin/env python3
"""Judge all that a default run publishes from a KB with real gaps. Needs only the standard library.

Each SET is a folder with kb.tsv.gz and a corpus, and with the answers in one of the two layouts
that docs/benchmarks.md describes.
"""

import argparse
import csv
import gzip
import io
import json
import shutil
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness import LARGE_SET, Bench, Table, Usage, corpus_of

Triple = tuple[str, str, str]

GAP_SETS = ("new-articles", "famous-first", "first-round", "chemdisgene", LARGE_SET)
VERDICTS = 100


def rows(path: Path) -> list[list[str]]:
    text = gzip.decompress(path.read_bytes()).decode()
    return [line.split("\t") for line in text.split("\n") if line]


class AnnotatedDocuments:
    """All true facts are known for some documents. A fact is judged if no other could state it."""

    weight = 1.0

    def __init__(self, folder: Path) -> None:
        self.annotated = {row[0] for row in rows(folder / "judged.txt.gz")}
        self.documents: dict[str, set[str]] = defaultdict(set)
        with gzip.open(corpus_of(folder)) as corpus:
            for document in map(json.loads, corpus):
                for mention in document["mentions"]:
                    self.documents[mention["entity"]].add(document["id"])
        self.missing = {(row[0], row[1], row[2]) for row in rows(folder / "missing.tsv.gz")}
        self.findable = float(sum(bool(self.is_true(fact)) for fact in self.missing))

    def is_true(self, fact: Triple) -> bool | None:
        in_common = self.documents[fact[1]] & self.documents[fact[2]]
        if not in_common or in_common - self.annotated:
            return None
        return fact in self.missing


class LabelledPool:
    """A random part of a pool of candidates has labels, so each stands for `weight` candidates."""

    def __init__(self, folder: Path) -> None:
        pool = {(row[0], row[1], row[2]): row[3] for row in rows(folder / "labels.tsv.gz")}
        meanings = {"stated": True, "true": True, "false": False}
        self.labels = {fact: meanings[label] for fact, label in pool.items() if label in meanings}
        self.weight = len(pool) / sum(label != "" for label in pool.values())
        self.findable = self.weight * sum(self.labels.values())

    def is_true(self, fact: Triple) -> bool | None:
        return self.labels.get(fact)


@dataclass(frozen=True)
class GapSet:
    name: str
    inputs: list[str | Path]
    answers: AnnotatedDocuments | LabelledPool

    @staticmethod
    def read(folder: Path, inputs: Path | None = None) -> "GapSet":
        is_pool = (folder / "labels.tsv.gz").exists()
        answers = LabelledPool(folder) if is_pool else AnnotatedDocuments(folder)
        return GapSet(folder.name, Bench.inputs(inputs or folder), answers)


@dataclass(frozen=True)
class Outcome:
    published: int
    judged: int
    right: int
    # The judged facts that a verdict has settled.
    confirmed: int
    claimed: float
    interval: list[float]
    usage: Usage

    def precision(self) -> float:
        return self.right / max(self.judged, 1)

    def row(self, gap_set: GapSet) -> list[str | float]:
        answers = gap_set.answers
        true_facts = self.right * answers.weight
        return [
            *(gap_set.name, self.published, self.judged, round(true_facts), self.claimed),
            *("{:.2f} to {:.2f}".format(*self.interval), self.precision()),
            1.25 * true_facts / (0.25 * answers.findable + self.judged * answers.weight),
        ]


def published(bench: Bench, output: str = "output") -> dict[Triple, float]:
    lines = bench.factmill("export", "--output", output).stdout.split("\n")[1:-1]
    cells = (line.split("\t") for line in lines)
    return {(row[0], row[1], row[2]): float(row[3]) for row in cells}


def run_and_judge(bench: Bench, gap_set: GapSet, *flags: str) -> Outcome:
    usage = bench.factmill("run", *gap_set.inputs, "--verdicts", "verdicts.jsonl", *flags)
    facts, is_true = published(bench), gap_set.answers.is_true
    judged = {fact: claim for fact, claim in facts.items() if is_true(fact) is not None}
    report = json.loads((bench.scratch / "output/current/report.json").read_bytes())
    return Outcome(
        published=len(facts),
        judged=len(judged),
        right=sum(bool(is_true(fact)) for fact in judged),
        confirmed=sum(claim == 1 for claim in judged.values()),
        claimed=sum(judged.values()) / max(len(judged), 1),
        interval=report["new_facts"]["expected_precision_interval"] or [0, 1],
        usage=usage,
    )


def review(bench: Bench, gap_set: GapSet) -> None:
    """Answer the first rows of a sheet that the answers cover."""
    exported = bench.factmill("review", "export", "--count", "100000").stdout
    header, *drawn = csv.reader(io.StringIO(exported.removeprefix("\ufeff")))
    relation, subject, object_ = map(header.index, ("relation", "subject", "object"))
    answered = []
    for row in drawn:
        is_true = gap_set.answers.is_true((row[relation], row[subject], row[object_]))
        if is_true is not None:
            answered.append(["right" if is_true else "wrong", *row[1:]])
    with (bench.scratch / "sheet.csv").open("w", encoding="utf-8", newline="") as sheet:
        csv.writer(sheet).writerows([header, *answered[:VERDICTS]])
    bench.factmill("review", "import", "sheet.csv")


def measure(bench: Bench, sets: list[GapSet]) -> None:
    table = Table(
        *("Set", "Published", "Judged", "True facts", "Claimed precision"),
        *("The report's interval", "True precision", "F0.5"),
    )
    reviewed = {}
    for gap_set in sets:
        shutil.rmtree(bench.scratch / "output", ignore_errors=True)
        (bench.scratch / "verdicts.jsonl").unlink(missing_ok=True)
        table.row(*run_and_judge(bench, gap_set).row(gap_set))
        review(bench, gap_set)
        reviewed[gap_set.name] = run_and_judge(bench, gap_set)
    print(f"\nAfter {VERDICTS} verdicts:\n")
    table = Table("Set", "Published", "Judged", "Confirmed", "Claimed precision", "True precision")
    for name, after in reviewed.items():
        counts = (after.published, after.judged, after.confirmed)
        table.row(name, *counts, after.claimed, after.precision())


def gap_sets(bench: Bench) -> list[GapSet]:
    """The sets of docs/benchmarks.md. The largest takes its inputs from its benchmark."""
    inputs = {LARGE_SET: bench.data / LARGE_SET / "train"}
    folder = bench.data.parent / "gaps"
    return [GapSet.read(folder / name, inputs.get(name)) for name in GAP_SETS]


def gaps(bench: Bench) -> None:
    measure(bench, gap_sets(bench))


def documents(bench: Bench) -> None:
    """What inferring facts from whole documents gains, and what it costs."""
    table = Table("Set", "True facts", "Stated only", "Seconds", "Stated only")
    for gap_set in gap_sets(bench)[:-1]:
        outcomes = []
        for flags in ((), ("--stated-only",)):
            shutil.rmtree(bench.scratch / "output", ignore_errors=True)
            outcomes.append(run_and_judge(bench, gap_set, *flags))
        seconds = (f"{outcome.usage.seconds:.1f}" for outcome in outcomes)
        table.row(gap_set.name, *(outcome.right for outcome in outcomes), *seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, metavar="FACTMILL")
    parser.add_argument("sets", type=Path, nargs="+", metavar="SET")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.binary.resolve(), Path(), Path(), Path(scratch))
        measure(bench, [GapSet.read(folder.resolve()) for folder in args.sets])


if __name__ == "__main__":
    main()
