#!/usr/bin/env python3
"""Repeat the measurements of docs/benchmarks.md, and print them as Markdown tables.

DATA holds a folder for each benchmark set, with train/ and dev/ in it. TOOLS holds the scorer, the
peers and hide_and_recover.py. The peers need scikit-learn and Debian's fasttext, and
the timing needs GNU time.
"""

import argparse
import json
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from at_scale import merging, nightly, scale, wikilinks
from encoders import inference, neural, questions
from evaluation import ablation, learners, report, splits
from gaps import documents, gaps
from harness import LARGE_SET, SETS, Bench, Table, Usage, corpus_of, run
from pretrained import pretrained, pretrained_kb, pretrained_night, says
from reading import biographies, linking, reading, tagging
from seeding import seeds
from sentiment import lexicons, opinions, screens
from serving import serve

HIDDEN_SHARES = (0.05, 0.25, 0.5, 0.8)
REPEATS = 5
SEEDS = (0, 1, 2)


def train(bench: Bench, name: str, *flags: str) -> Usage:
    split = bench.data / name / "train"
    return bench.factmill("train", *bench.inputs(split), "--model", "model", *flags)


def score(bench: Bench, name: str, predictions: str) -> tuple[float, float]:
    """Macro-F0.5 and calibration error on dev."""
    path = bench.scratch / "predictions.tsv"
    path.write_text(predictions, encoding="utf-8")
    splits = (bench.data / name / "train", bench.data / name / "dev")
    result = json.loads(bench.tool("score.py", *splits, path, "--json").stdout)
    return result["macro"]["f0.5"], result["calibration_error"]


def on_dev(bench: Bench, name: str, *flags: str) -> tuple[float, float]:
    """The means over the seeds, since one seed's figure moves by 0.01."""
    folder, scores = bench.data / name, []
    for seed in SEEDS:
        train(bench, name, "--kb-coverage", "1", "--seed", str(seed), *flags)
        found = bench.factmill(
            *("extract", "--model", "model", "--min-probability", "0.01"),
            *("--kb", folder / "train/kb.tsv.gz", "--corpus", corpus_of(folder / "dev")),
        )
        scores.append(score(bench, name, found.stdout))
    f_scores, errors = zip(*scores, strict=True)
    return statistics.mean(f_scores), statistics.mean(errors)


def quality(bench: Bench) -> None:
    table = Table("Set", "Macro-F0.5 on dev", "Calibration error", "Claimed by the report")
    for name in SETS:
        folder = bench.data / name
        bench.factmill("run", *bench.inputs(folder / "train"), "--output", name)
        report = json.loads((bench.scratch / name / "current/report.json").read_bytes())
        table.row(name, *on_dev(bench, name), report["macro"]["f_beta"])


def extractors(bench: Bench) -> None:
    choices = ("classifier", "patterns")
    table = Table("Set", *(f"`{choice}`" for choice in choices))
    for name in SETS:
        table.row(name, *(on_dev(bench, name, "--extractors", choice)[0] for choice in choices))


def peers(bench: Bench) -> None:
    table = Table("Set", "Course recipe", "fastText", "Tuned scikit-learn")
    scripts = (["baseline.py", "course"], ["baseline_fasttext.py"], ["baseline.py", "tuned"])
    for name in SETS:
        splits = (bench.data / name / "train", bench.data / name / "dev")
        outputs = (bench.tool(script, *mode, *splits).stdout for script, *mode in scripts)
        table.row(name, *(score(bench, name, output)[0] for output in outputs))


def recovery(bench: Bench) -> None:
    table = Table("Set", "Hidden", "Published", "Claimed precision", "True precision", "Recall")
    for name in ("semeval", "redocred", "stance"):
        splits = (bench.data / name / "train", bench.data / name / "dev")
        for share in HIDDEN_SHARES:
            lines = bench.tool("hide_and_recover.py", bench.binary, str(share), *splits).stdout
            table.row(name, f"{share:.0%}", *(line.split()[1] for line in lines.splitlines()))


def speed(bench: Bench) -> None:
    splits = (bench.data / LARGE_SET / "train", bench.data / LARGE_SET / "dev")
    peer = float(bench.tool("baseline_fasttext.py", *splits, "2").stderr.split()[-1])
    table = Table("Command", "Threads", "Seconds", "Share of fastText's", "Peak MB")
    table.row("fastText, training alone", 2, f"{peer:.1f}", "", "")
    variants = ((2, ()), (1, ()), (2, ("--kb-coverage", "1")))
    # Taking turns spreads a noisy machine's slow spells over all variants.
    rounds = [
        [train(bench, LARGE_SET, "--threads", str(threads), *flags) for threads, flags in variants]
        for _ in range(REPEATS)
    ]
    for (threads, flags), runs in zip(variants, zip(*rounds, strict=True), strict=True):
        seconds = statistics.median(usage.seconds for usage in runs)
        command = " ".join(["train", *flags])
        peak = max(usage.megabytes for usage in runs)
        table.row(f"`{command}`", threads, f"{seconds:.1f}", seconds / peer, peak)


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (
        *(gaps, documents, quality, extractors, seeds, peers, recovery, splits, learners, ablation),
        *(biographies, linking, tagging, reading),
        *(pretrained, pretrained_night, pretrained_kb, says),
        *(neural, questions, inference),
        *(opinions, lexicons, screens),
        *(speed, report, serve, nightly, merging, scale, wikilinks),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("tools", type=Path, metavar="TOOLS")
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--binary", type=Path, help="default: build this checkout for release")
    args = parser.parse_args()
    root = Path(__file__).resolve().parent.parent
    if args.binary is None:
        run(["cargo", "build", "--release"], root)
    binary = (args.binary or root / "target/release/factmill").resolve()
    for name in args.only:
        print(f"\n## {name}\n", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Bench(binary, args.data.resolve(), args.tools.resolve(), Path(scratch)))


if __name__ == "__main__":
    main()
