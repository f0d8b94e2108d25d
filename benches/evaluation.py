"""What the splits, the learners and the parts are worth, and what the report costs."""

import json
import re
import statistics
from itertools import pairwise
from typing import Any

from harness import LARGE_SET, SETS, Bench, Table

REPEATS = 3


def measured(bench: Bench, command: str, name: str, *flags: str) -> Any:
    inputs = bench.inputs(bench.data / name / "train")
    flags = (*flags, "--kb-coverage", "1", "--format", "json")
    return json.loads(bench.factmill(command, *inputs, *flags).stdout)


def with_interval(figure: float, interval: list[float]) -> str:
    return f"{figure:.3f} ({interval[0]:.3f} to {interval[1]:.3f})"


def splits(bench: Bench) -> None:
    table = Table("Set", "Flag", "Macro-F0.5", "Three phrases", "Random")
    for name, flags in (
        (LARGE_SET, ("--split pair", "--split subject", "--protocol cs224u")),
        ("redocred", ("--split pair", "--split subject", "--split document")),
    ):
        for flag in flags:
            found = measured(bench, "evaluate", name, *flag.split())
            score = with_interval(found["macro"]["f_beta"], found["macro"]["f_beta_interval"])
            beside = (found["references"][name]["f_beta"] for name in ("common_phrases", "random"))
            table.row(name, f"`{flag}`", score, *beside)


def learners(bench: Bench) -> None:
    table = Table("Flag", *SETS)
    for flag in (
        *(f"--learner {learner}" for learner in ("logistic", "svm", "naive_bayes")),
        *("--penalty l1", "--penalty l2", "--min-feature-count 3"),
    ):
        found = (measured(bench, "evaluate", name, *flag.split()) for name in SETS)
        table.row(f"`{flag}`", *(result["macro"]["f_beta"] for result in found))


def ablation(bench: Bench) -> None:
    table = Table("Without", "Loss")
    for part in measured(bench, "ablate", LARGE_SET)["parts"]:
        table.row(f"`{part['without']}`", with_interval(part["loss"], part["loss_interval"]))


def report(bench: Bench) -> None:
    """The steps that evaluate and that write the report, against the rest of a second night's run."""
    table = Table("Set", "Run, s", "Added by the report")
    for name in SETS:
        line = ("run", *bench.inputs(bench.data / name / "train"), "--output", name, "--force")
        runs, shares = [bench.factmill(*line) for _ in range(REPEATS + 1)][1:], []
        for usage in runs:
            steps = re.findall(r"\[ *([\d.]+)s\] (.+)", usage.stderr)
            spans = pairwise([*steps, (usage.seconds, "")])
            took = {step: float(end) - float(start) for (start, step), (end, _) in spans}
            added = took["Evaluating"] + took["Writing the report"]
            shares.append(added / (usage.seconds - added))
        seconds = statistics.median(usage.seconds for usage in runs)
        table.row(name, f"{seconds:.1f}", f"{statistics.median(shares):.0%}")
