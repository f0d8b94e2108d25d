"""Starts three relations from five pairs each, and judges the surest facts by the full KB."""

import gzip
import hashlib
import statistics
from collections import Counter
from pathlib import Path

from harness import LARGE_SET, Bench, Table, corpus_of

RELATIONS = ("capital", "has_spouse", "place_of_birth")
SEEDS = 5
TOP = 50
DRAWS = 8

Fact = tuple[str, ...]


def rows(path: Path, columns: int) -> list[Fact]:
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        return [tuple(line.rstrip("\n").split("\t")[:columns]) for line in lines]


def choose(kb: set[Fact], sentences: Counter[frozenset[str]], draw: int | None) -> set[Fact]:
    """A random draw among the pairs with a sentence, or else those with the most sentences."""

    def rank(fact: Fact) -> tuple[int, bytes]:
        size = -sentences[frozenset(fact[1:])] if draw is None else 0
        return size, hashlib.sha256("\t".join([str(draw), *fact]).encode()).digest()

    chosen: set[Fact] = set()
    for relation in RELATIONS:
        pairs = {frozenset(fact[1:]): fact for fact in sorted(kb) if fact[0] == relation}
        best = sorted((fact for pair, fact in pairs.items() if sentences[pair]), key=rank)[:SEEDS]
        chosen |= {*best, *((relation, fact[2], fact[1]) for fact in best)} & kb
    return chosen


def seeds(bench: Bench) -> None:
    folder = bench.data / LARGE_SET
    corpus, kb = corpus_of(folder / "train"), set(rows(folder / "train/kb.tsv.gz", 3))
    truth = kb | set(rows(folder / "dev/kb.tsv.gz", 3))
    sentences = Counter(frozenset(pair) for pair in rows(corpus, 2))

    def precisions(draw: int | None) -> list[float]:
        facts = [("relation", "subject", "object"), *sorted(choose(kb, sentences, draw))]
        text = "".join("\t".join(fact) + "\n" for fact in facts)
        (bench.scratch / "seeds.tsv").write_text(text, encoding="utf-8")
        inputs = ("--kb", "seeds.tsv", "--corpus", str(corpus), "--model", "model")
        bench.factmill("train", *inputs)
        lines = bench.factmill("extract", *inputs, "--min-probability", "0.001").stdout.split("\n")
        found = [tuple(line.split("\t")[:3]) for line in lines]
        tops = ([fact for fact in found if fact[0] == name][:TOP] for name in RELATIONS)
        return [sum(fact in truth for fact in top) / TOP for top in tops]

    table = Table("Seeds", *RELATIONS)
    draws = list(zip(*map(precisions, range(DRAWS)), strict=True))
    table.row(f"Drawn at random, mean of {DRAWS}", *(f"{statistics.mean(d):.2f}" for d in draws))
    table.row("Worst to best of those", *(f"{min(d):.2f} to {max(d):.2f}" for d in draws))
    table.row("The pairs with the most sentences", *(f"{p:.2f}" for p in precisions(None)))
