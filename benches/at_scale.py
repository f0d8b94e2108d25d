"""The measurements of nightly runs and of large corpora."""

import gzip
import hashlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from gaps import published
from harness import LARGE_SET, Bench, Table, corpus_of

RUN = ("run", "--kb", "kb", "--corpus", "corpus")
EVIDENCE_QUERY = """SELECT ?s ?p ?o ?text { ?s ?p ?o GRAPH fm:evidenceGraph {
    [] rdf:subject ?s; rdf:predicate ?p; rdf:object ?o; fm:bestSentence ?text } }"""


def lines(path: Path) -> list[bytes]:
    return gzip.decompress(path.read_bytes()).splitlines(keepends=True)


def write(path: Path, rows: Iterator[bytes] | list[bytes]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(b"".join(rows), compresslevel=1))


def clear(bench: Bench) -> None:
    for folder in ("kb", "corpus", "output", "kept"):
        shutil.rmtree(bench.scratch / folder, ignore_errors=True)


def nightly(bench: Bench) -> None:
    """Night 2 adds the last 1% of the corpus. Hiding facts gives the runs more to publish."""
    table = Table(
        *("Set", "Hidden", "Full run, s", "`--keep-model`, s", "Share", "Nothing changed, s"),
        *("Facts", "Changed status on retraining"),
    )
    for name, hidden in ((LARGE_SET, 0), (LARGE_SET, 0.5), ("semeval", 0.5), ("redocred", 0.5)):
        clear(bench)
        split = bench.data / name / "train"
        facts, rows = lines(split / "kb.tsv.gz"), lines(corpus_of(split))
        write(bench.scratch / "kb/facts.gz", [fact for fact in facts if draw(fact) >= hidden])
        cut = len(rows) * 100 // 101
        write(bench.scratch / "corpus/old.gz", rows[:cut])
        full = bench.factmill(*RUN)
        count = len(bench.factmill("export").stdout.splitlines()) - 1
        unchanged = bench.factmill(*RUN)
        shutil.copytree(bench.scratch / "output", bench.scratch / "kept", symlinks=True)
        write(bench.scratch / "corpus/new.gz", rows[cut:])
        kept = bench.factmill(*RUN, "--output", "kept", "--keep-model")
        bench.factmill(*RUN, "--force")
        diff = [
            row.split("\t") for row in bench.factmill("diff", "--format", "tsv").stdout.split("\n")
        ]
        flapped = sum(row[0] in ("added", "retracted") and row[-1] == "new model" for row in diff)
        table.row(
            *(name, f"{hidden:.0%}", f"{full.seconds:.1f}", f"{kept.seconds:.2f}"),
            *(f"{kept.seconds / full.seconds:.2f}", f"{unchanged.seconds:.2f}", count),
            f"{flapped / count:.1%}",
        )


def merging(bench: Bench) -> None:
    """Night 1 reads train and night 2 adds dev, with and without night 1's facts in the KB."""
    table = Table("Set", "Night 2", "New true facts", "After a merge", "Other differences")
    for name in ("semeval", "redocred"):
        clear(bench)
        splits = (bench.data / name / "train", bench.data / name / "dev")
        facts = [fact for split in splits for fact in lines(split / "kb.tsv.gz")]
        true_facts = {tuple(fact.decode().rstrip("\n").split("\t")) for fact in facts}
        write(bench.scratch / "kb/facts.gz", [fact for fact in facts if draw(fact) >= 0.5])
        write(bench.scratch / "corpus/old.gz", lines(corpus_of(splits[0])))
        bench.factmill(*RUN)
        first = published(bench)
        write(bench.scratch / "corpus/new.gz", lines(corpus_of(splits[1])))
        for flags in ((), ("--keep-model",)):
            found = []
            for merged in ({}, first):
                pasted = ["\t".join(fact).encode() + b"\n" for fact in merged]
                write(bench.scratch / "kb/merged.gz", [b"relation\tsubject\tobject\n", *pasted])
                shutil.rmtree(bench.scratch / "kept", ignore_errors=True)
                shutil.copytree(bench.scratch / "output", bench.scratch / "kept", symlinks=True)
                bench.factmill(*RUN, "--output", "kept", *flags)
                found.append(published(bench, "kept").keys() - first.keys())
            counts = (len(new & true_facts) for new in found)
            table.row(name, " ".join(("run", *flags)), *counts, len(found[0] ^ found[1]))


def draw(fact: bytes) -> float:
    """A number from 0 to 1 that all facts about one pair share."""
    return hashlib.sha256(b"\t".join(sorted(fact.split()[1:]))).digest()[0] / 256


def run_copies(bench: Bench, copies: int, table: Table) -> None:
    """Run on copies of the large set, each with its own entities."""
    clear(bench)
    split = bench.data / LARGE_SET / "train"
    facts = [fact.rstrip().split(b"\t") for fact in lines(split / "kb.tsv.gz")]
    rows = [row.split(b"\t", 2) for row in lines(corpus_of(split))]
    for n in range(copies):
        renamed = (b"%s\t%s~%d\t%s~%d\n" % (r, s, n, o, n) for r, s, o in facts)
        write(bench.scratch / f"kb/{n}.gz", renamed)
        renamed = (b"%s~%d\t%s~%d\t%s" % (a, n, b, n, rest) for a, b, rest in rows)
        write(bench.scratch / f"corpus/{n}.gz", renamed)
    timed_run(bench, f"{copies} × {LARGE_SET}", copies * len(rows), table)


def timed_run(bench: Bench, name: str, rows: int, table: Table) -> None:
    usage = bench.factmill(*RUN, "--memory", "2GiB")
    query = bench.factmill("query", EVIDENCE_QUERY)
    table.row(name, f"{rows:,}", f"{usage.seconds:.1f}", usage.megabytes, f"{query.seconds:.1f}")


def size_table() -> Table:
    return Table("Corpus", "Rows or mentions", "`run`, s", "Peak MB", "`query`, s")


def scale(bench: Bench) -> None:
    table = size_table()
    for copies in (1, 10):
        run_copies(bench, copies, table)
    for size in (100_000, 1_000_000):
        rows = (b"A\tB\tIn %d\tA\tmet\tB\t.\n" % n for n in range(size))
        beside_the_sample(bench, list(rows))
        timed_run(bench, "One pair", size, table)
    for size in (1000, 10_000):
        mentions = [{"start": 7 * n, "end": 7 * n + 6, "entity": f"E{n}"} for n in range(size)]
        text = ",".join(f"E{n:05}" for n in range(size))
        document = {"text": text, "sentences": [[0, len(text)]], "mentions": mentions}
        beside_the_sample(bench, [json.dumps(document).encode()])
        timed_run(bench, "One sentence", size, table)


def beside_the_sample(bench: Bench, rows: list[bytes]) -> None:
    clear(bench)
    bench.factmill("init")
    write(bench.scratch / "corpus/extreme.gz", rows)
    shutil.copy(bench.scratch / "corpora/sample.jsonl", bench.scratch / "corpus")


def wikilinks(bench: Bench) -> None:
    """Forty million rows, which need about 8 GB of disk."""
    run_copies(bench, 104, size_table())
