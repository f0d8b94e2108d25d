"""What --pretrained is worth, and what it costs."""

import gzip
import json
import shutil

from gaps import gap_sets, run_and_judge
from harness import LARGE_SET, Bench, Table, corpus_of

# Each with the types of its subject and its object. All were named before any was measured.
ASKED_BY_QUESTION = {
    "author": ("{subject} was written by {object}", "MISC", "PER"),
    "date_of_birth": ("{subject} was born on {object}", "PER", "TIME"),
    "educated_at": ("{subject} studied at {object}", "PER", "ORG"),
    "place_of_birth": ("{subject} was born in {object}", "PER", "LOC"),
    "spouse": ("{subject} is married to {object}", "PER", "PER"),
}
FURTHER = {
    "date_of_death": ("{subject} died on {object}", "PER", "TIME"),
    "director": ("{subject} was directed by {object}", "MISC", "PER"),
    "founded_by": ("{subject} was founded by {object}", "ORG", "PER"),
    "headquarters_location": ("{subject} is headquartered in {object}", "ORG", "LOC"),
    "inception": ("{subject} was founded in {object}", "ORG", "TIME"),
    "member_of_sports_team": ("{subject} played for the team {object}", "PER", "ORG"),
    "performer": ("{subject} was performed by {object}", "MISC", "PER"),
    "place_of_death": ("{subject} died in {object}", "PER", "LOC"),
    "record_label": ("{subject} was released by the record label {object}", "MISC", "ORG"),
    "sibling": ("{subject} is a sibling of {object}", "PER", "PER"),
}
SYMMETRIC = ("spouse", "sibling")


def pretrained(bench: Bench) -> None:
    table = Table(
        *("Set", "Published", "Judged", "True facts", "Claimed precision"),
        *("The report's interval", "True precision", "F0.5", "Seconds", "Peak MB"),
    )
    for gap_set in gap_sets(bench):
        shutil.rmtree(bench.scratch / "output", ignore_errors=True)
        outcome = run_and_judge(bench, gap_set, "--pretrained")
        usage = (f"{outcome.usage.seconds:.0f}", outcome.usage.megabytes)
        table.row(*outcome.row(gap_set), *usage)
    strict = run_and_judge(bench, gap_set, "--pretrained", "--min-precision=0.9", "--force")
    table.row(*strict.row(gap_set), "", "")


def pretrained_night(bench: Bench) -> None:
    """The second night adds 1% more text to the largest corpus."""
    train, dev = (bench.data / LARGE_SET / part for part in ("train", "dev"))
    rows, more = (
        gzip.decompress(corpus_of(part).read_bytes()).splitlines() for part in (train, dev)
    )
    (bench.scratch / "corpus").mkdir()
    table = Table("Night", "Seconds", "Peak MB")
    for night, part in enumerate((rows, more[: len(rows) // 100 + 2]), start=1):
        (bench.scratch / f"corpus/{night}.tsv").write_bytes(b"\n".join(part))
        usage = bench.factmill(
            "run", "--kb", train / "kb.tsv.gz", "--corpus=corpus", "--pretrained"
        )
        table.row(night, f"{usage.seconds:.0f}", usage.megabytes)


def pretrained_kb(bench: Bench) -> None:
    table = Table("Set", "Measure", "With `--pretrained`")
    for name, measure, beta in (
        (LARGE_SET, "f0.5", 0.5),
        ("redocred", "f0.5", 0.5),
        ("semeval", "f1", 1),
    ):
        train, dev = (bench.data / name / part for part in ("train", "dev"))
        flags = ("--model=model", "--kb-coverage=1", "--pretrained", f"--beta={beta}")
        bench.factmill("train", *bench.inputs(train), *flags)
        inputs = ("--kb", train / "kb.tsv.gz", "--corpus", corpus_of(dev))
        found = bench.factmill("extract", "--model=model", *inputs)
        (bench.scratch / "found.tsv").write_text(found.stdout, encoding="utf-8")
        scored = bench.tool("score.py", train, dev, "found.tsv", "--json")
        table.row(name, measure, json.loads(scored.stdout)["macro"][measure])


def says(bench: Bench) -> None:
    """A default run with no KB at all."""
    dev = bench.data / "redocred/dev"
    lines = gzip.decompress((dev / "kb.tsv.gz").read_bytes()).decode().splitlines()
    truth = {tuple(line.split("\t")) for line in lines}
    table = Table(
        "Relation", "`says`", "Published", "Claimed precision", "True precision", "Recall", "F0.5"
    )
    for relations in (ASKED_BY_QUESTION, FURTHER):
        schema = (
            f'[schema.{name}]\nsays = "{text}"\nsubject = "{subject}"\nobject = "{target}"\n'
            f"symmetric = {str(name in SYMMETRIC).lower()}\n"
            for name, (text, subject, target) in relations.items()
        )
        (bench.scratch / "factmill.toml").write_text("".join(schema), encoding="utf-8")
        usage = bench.factmill("run", "--corpus", corpus_of(dev), "--pretrained", "--force")
        rows = [line.split("\t") for line in bench.factmill("export").stdout.splitlines()[1:]]
        scores = []
        for name, (text, *_) in relations.items():
            said = {tuple(row[:3]): float(row[3]) for row in rows if row[0] == name}
            true = {fact for fact in truth if fact[0] == name}
            right, count = len(true & said.keys()), max(len(said), 1)
            scores.append(1.25 * right / (0.25 * len(true) + len(said)))
            figures = (sum(said.values()) / count, right / count, right / len(true), scores[-1])
            table.row(name, f"`{text}`", len(said), *figures)
        table.row("Mean", f"{usage.seconds:.0f} s", "", "", "", "", sum(scores) / len(scores))
