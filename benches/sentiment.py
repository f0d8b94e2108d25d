"""Opinions, lexicons and screens. The neural screens need a build with the feature `neural`."""

import gzip
import json
import random
import re
import statistics
from pathlib import Path

from encoders import SMALL
from harness import LARGE_SET, Bench, Table, corpus_of

WORDNET = "/usr/share/wordnet"
SEEDS = (
    *("good", "nice", "excellent", "positive", "fortunate", "correct", "superior"),
    *("bad", "nasty", "poor", "negative", "unfortunate", "wrong", "inferior"),
)


def lines_of(path: Path) -> list[str]:
    return gzip.decompress(path.read_bytes()).decode().splitlines()


def opinions(bench: Bench) -> None:
    train, dev = (bench.data / "stance" / part for part in ("train", "dev"))
    facts = lines_of(train / "kb.tsv.gz")
    random.Random(0).shuffle(facts)
    table = Table("Facts in the KB", "Flags", "Precision", "Recall", "Macro-F0.5")
    trials = [(count, "") for count in (0, 300, 1000, len(facts))]
    for count, flags in (*trials, (len(facts), "--kb-coverage 1")):
        (bench.scratch / "kb.tsv").write_text("\n".join(facts[:count]), encoding="utf-8")
        inputs = ("--kb=kb.tsv", "--corpus", corpus_of(train), corpus_of(dev))
        bench.factmill("run", "--opinions", "--force", *inputs, *flags.split())
        found = bench.factmill("export", "--opinions").stdout
        (bench.scratch / "found.tsv").write_text(found, encoding="utf-8")
        macro = json.loads(bench.tool("score.py", train, dev, "found.tsv", "--json").stdout)[
            "macro"
        ]
        table.row(count, flags and f"`{flags}`", macro["precision"], macro["recall"], macro["f0.5"])
    print()
    table = Table("Set", "Run, s", "With `--opinions`, s", "Slower by")
    for name in (LARGE_SET, "redocred", "stance"):
        inputs_of_set = bench.inputs(bench.data / name / "train")
        rounds = [
            [
                bench.factmill(
                    "run", *inputs_of_set, f"--output={name}{turn}{len(extra)}", *extra
                ).seconds
                for extra in ((), ("--opinions",))
            ]
            for turn in range(5)
        ]
        plain, more = map(statistics.median, zip(*rounds, strict=True))
        table.row(name, f"{plain:.1f}", f"{more:.1f}", f"{more / plain - 1:.0%}")


def treebank(bench: Bench, part: str) -> list[tuple[int, str]]:
    """Each whole sentence of the Stanford Sentiment Treebank with its label."""
    rows = []
    for tree in lines_of(bench.data.parent / f"text/sentiment/sst-{part}.txt.gz"):
        text = " ".join(re.findall(r"\(\d ([^()]+)\)", tree))
        rows.append((int(tree[1]), text.replace("-LRB-", "(").replace("-RRB-", ")")))
    return rows


def lexicons(bench: Bench) -> None:
    folder = bench.data.parent / "text/lexicons"
    listed: dict[str, int] = {}
    for name, sign in (("positive", 1), ("negative", -1)):
        words = (folder / f"hu-liu-{name}.txt").read_text(encoding="utf-8").splitlines()
        listed |= dict.fromkeys(words, sign)
    text = "\n".join(sentence for part in ("train", "dev") for _, sentence in treebank(bench, part))
    (bench.scratch / "sst.txt").write_text(text, encoding="utf-8")
    corpus = ("--corpus", "sst.txt", str(bench.data.parent / "formats/plain"))
    table = Table("Methods", "Words judged", "Agreement", "Seconds")
    for methods, count in (
        ("wordnet", 500),
        ("wordnet,pmi,conjunctions", 500),
        ("pmi,conjunctions", 150),
        ("pmi", 150),
        ("conjunctions", 150),
        ("basilisk", 150),
    ):
        sources = ("--wordnet", WORDNET, *(() if methods == "wordnet" else corpus))
        usage = bench.factmill("lexicon", "--method", methods, *sources)
        rows = [line.split("\t") for line in usage.stdout.splitlines()[1:]]
        known = [
            (word, float(score)) for word, score in rows if word in listed and word not in SEEDS
        ]
        judged = [entry for entry in known[:count] if entry[1] > 0] + [
            entry for entry in known[-count:] if entry[1] < 0
        ]
        right = sum(listed[word] * score > 0 for word, score in judged)
        table.row(f"`{methods}`", len(judged), right / len(judged), f"{usage.seconds:.1f}")


def screens(bench: Bench) -> None:
    def write(name: str, rows: list[tuple[str, str]]) -> None:
        lines = ["label\ttext", *map("\t".join, rows)]
        (bench.scratch / name).write_text("\n".join(lines), encoding="utf-8")

    def score(name: str, *training: str) -> float:
        bench.factmill("screen", "train", "--model=screen", *training)
        scored = bench.factmill(
            "screen", "evaluate", f"{name}-dev", "--model=screen", "--format=json"
        )
        scores = json.loads(scored.stdout)
        return float(scores.get("accuracy") or scores["correlation"])

    text = bench.data.parent / "text"
    for part in ("train", "dev"):
        rows = treebank(bench, part)
        write(f"sst-{part}", [(str(label > 2), sentence) for label, sentence in rows if label != 2])
        write(f"ratings-{part}", [(str(label), sentence) for label, sentence in rows])
        for name in ("subjectivity", "irony"):
            (bench.scratch / f"{name}-{part}").symlink_to(text / f"sentiment/{name}-{part}.tsv.gz")
    names = ("sst", "subjectivity", "irony", "ratings")
    files = ("vader", "hu-liu-positive", "hu-liu-negative")
    table = Table("Flags", *names)
    for title, flags in (
        ("None", []),
        ("`--stem`", ["--stem"]),
        ("`--lexicon`", [f"--lexicon={text}/lexicons/{file}.txt" for file in files]),
        ("`--neural`", ["--neural", SMALL]),
    ):
        table.row(title, *(score(data_set, f"{data_set}-train", *flags) for data_set in names))
    unlabelled = (
        line.split("\t")[1] for line in lines_of(bench.scratch / "subjectivity-train")[1:]
    )
    (bench.scratch / "text.txt").write_text("\n\n".join(unlabelled), encoding="utf-8")
    table.row("`--corpus`, no labels", "", score("subjectivity", "--corpus=text.txt"), "", "")
