"""What the encoders are worth, and what they cost."""

import gzip
import importlib
import json
import statistics
import subprocess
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
    """From text to states, turn by turn with ONNX Runtime. Needs `onnxruntime` and `onnx`."""
    lines = gzip.decompress(corpus_of(bench.data / "semeval/train").read_bytes()).splitlines()
    texts = [json.loads(line)["text"] for line in lines]
    hub, quantization = map(
        importlib.import_module, ("huggingface_hub", "onnxruntime.quantization")
    )
    quantized = bench.scratch / "int8.onnx"
    quantization.quantize_dynamic(
        hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), quantized
    )
    command = ["cargo", "run", "--quiet", "--release", "--example=encoder_speed", "--", SMALL]
    ours, theirs = [], []
    for _ in range(3):
        printed = subprocess.check_output(
            command, input="\n".join(texts).encode(), cwd=Path(__file__).parent
        )
        ours.append(float(printed))
        theirs.append(len(texts) / onnx_seconds(quantized, texts))
    table = Table("Program", "Sentences a second")
    table.row("factmill", round(statistics.median(ours)))
    table.row("ONNX Runtime, dynamic int8", round(statistics.median(theirs)))


def onnx_seconds(model: Path, texts: list[str]) -> float:
    """Each batch has sentences of one length, so that nothing is padded."""
    hub, numpy, runtime, tokenizers = map(
        importlib.import_module, ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
    )
    session = runtime.InferenceSession(model)
    tokenizer = tokenizers.Tokenizer.from_file(hub.hf_hub_download(SMALL, "tokenizer.json"))
    tokenizer.no_padding()
    started = time.monotonic()
    by_length: dict[int, list[list[int]]] = {}
    for encoding in tokenizer.encode_batch(texts):
        by_length.setdefault(len(encoding.ids), []).append(encoding.ids)
    for same in by_length.values():
        for first in range(0, len(same), 32):
            batch = numpy.array(same[first : first + 32])
            ones, zeros = numpy.ones_like(batch), numpy.zeros_like(batch)
            session.run(None, {"input_ids": batch, "attention_mask": ones, "token_type_ids": zeros})
    return time.monotonic() - started
