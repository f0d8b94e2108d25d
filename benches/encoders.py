"""What the encoders are worth, and what they cost. Needs a build with the feature `neural`."""

import gzip
import importlib
import json
import time
from pathlib import Path

from harness import LARGE_SET, Bench, Table, Usage, corpus_of

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
USUAL = "distilbert/distilbert-base-uncased"
TRIALS = (
    ("semeval", "f1", "--beta 1", USUAL),
    ("semeval", "f1", "--beta 1", SMALL),
    ("stance", "f0.5", "", USUAL),
    ("stance", "f0.5", "", "FacebookAI/roberta-base"),
    ("stance", "f0.5", "--neural-layers 2", USUAL),
    ("stance", "f0.5", "--neural-layers 2", SMALL),
    ("redocred", "f0.5", "", USUAL),
    (LARGE_SET, "f0.5", "", USUAL),
)
# Named before anything was measured.
QUESTIONS = {
    "author": ("Who wrote {subject}?", "MISC", "PER"),
    "date_of_birth": ("When was {subject} born?", "PER", "TIME"),
    "educated_at": ("Where did {subject} study?", "PER", "ORG"),
    "place_of_birth": ("Where was {subject} born?", "PER", "LOC"),
    "spouse": ("Who is {subject} married to?", "PER", "PER"),
}


def cost(*runs: Usage) -> list[str | float]:
    return [f"{sum(run.seconds for run in runs):.0f}", max(run.megabytes for run in runs)]


def neural(bench: Bench) -> None:
    table = Table("Set", "Model", "Flags", "Measure", "Without", "With", "Seconds", "Peak MB")
    for name, measure, flags, model in TRIALS:
        train, dev = (bench.data / name / part for part in ("train", "dev"))
        scores = []
        for chosen in (flags.split("--neural")[0], f"{flags} --neural {model}"):
            line = ("--model=model", "--kb-coverage=1", *chosen.split())
            trained = bench.factmill("train", *bench.inputs(train), *line)
            inputs = ("--kb", train / "kb.tsv.gz", "--corpus", corpus_of(dev))
            found = bench.factmill("extract", "--model=model", *inputs)
            (bench.scratch / "found.tsv").write_text(found.stdout, encoding="utf-8")
            scored = bench.tool("score.py", train, dev, "found.tsv", "--json")
            scores.append(json.loads(scored.stdout)["macro"][measure])
        shown = (model.split("/")[1], f"`{flags}`" if flags else "")
        table.row(name, *shown, measure, *scores, *cost(trained, found))


def questions(bench: Bench) -> None:
    """The model is trained on a KB and a corpus that have nothing to teach."""
    dev = bench.data / "redocred/dev"
    schema = (
        f'[schema.{name}]\nquestion = "{text}"\nsubject = "{subject}"\nobject = "{target}"\n'
        for name, (text, subject, target) in QUESTIONS.items()
    )
    symmetric = "symmetric = true\n"
    (bench.scratch / "factmill.toml").write_text("".join(schema) + symmetric, encoding="utf-8")
    (bench.scratch / "empty").write_text("", encoding="utf-8")
    bench.factmill("train", "--kb=empty", "--corpus=empty", "--model=model")
    usage = bench.factmill("extract", "--model=model", "--corpus", corpus_of(dev))
    found = {tuple(line.split("\t")[:3]) for line in usage.stdout.splitlines()[1:]}
    lines = gzip.decompress((dev / "kb.tsv.gz").read_bytes()).decode().splitlines()
    truth = {tuple(line.split("\t")) for line in lines}
    table, scores = Table("Relation", "Question", "Precision", "Recall", "F0.5"), []
    for name, (text, *_) in QUESTIONS.items():
        said, true = ({fact for fact in facts if fact[0] == name} for facts in (found, truth))
        right = len(said & true)
        scores.append(1.25 * right / (0.25 * len(true) + len(said)))
        table.row(name, text, right / max(len(said), 1), right / len(true), scores[-1])
    seconds, megabytes = cost(usage)
    table.row("Mean", f"{seconds} s, {megabytes} MB", "", "", sum(scores) / len(scores))


def inference(bench: Bench) -> None:
    """All of `extract`, beside ONNX Runtime's encoder alone on the same whole sentences."""
    train = bench.data / "semeval/train"
    bench.factmill("train", *bench.inputs(train), "--model=model", "--neural", SMALL)
    usage = bench.factmill("extract", "--model=model", "--corpus", corpus_of(train))
    lines = gzip.decompress(corpus_of(train).read_bytes()).decode().splitlines()
    texts = [json.loads(line)["text"] for line in lines]
    table = Table("Program", "Sentences a second")
    table.row("`extract`", f"{len(texts) / usage.seconds:.0f}")
    table.row("ONNX Runtime", f"{len(texts) / onnx_seconds(texts):.0f}")


def onnx_seconds(texts: list[str]) -> float:
    hub, runtime, tokenizers = map(
        importlib.import_module, ("huggingface_hub", "onnxruntime", "tokenizers")
    )
    path = Path(hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    session = runtime.InferenceSession(path)
    tokenizer = tokenizers.Tokenizer.from_file(hub.hf_hub_download(SMALL, "tokenizer.json"))
    tokenizer.no_padding()
    started = time.monotonic()
    by_length: dict[int, list[list[int]]] = {}
    for text in texts:
        ids = tokenizer.encode(text).ids
        by_length.setdefault(len(ids), []).append(ids)
    for length, same in by_length.items():
        for first in range(0, len(same), 32):
            batch = same[first : first + 32]
            ones, zeros = ([[value] * length] * len(batch) for value in (1, 0))
            session.run(None, {"input_ids": batch, "attention_mask": ones, "token_type_ids": zeros})
    return time.monotonic() - started
