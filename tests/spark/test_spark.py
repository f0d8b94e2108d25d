"""The Spark driver on a local cluster. FACTMILL names the binary; spark-submit must be on the PATH."""

import json
import os
import subprocess
from pathlib import Path

import pytest

FACTMILL = str(Path(os.environ["FACTMILL"]).resolve())
DRIVER = Path(__file__).resolve().parents[2] / "spark/factmill_spark.py"


def factmill(folder, *args):
    return subprocess.run([FACTMILL, *args], cwd=folder, check=True, capture_output=True).stdout


def submit(folder, binary):
    spark = ["--master", "local-cluster[2,1,1024]", "--conf", "spark.ui.enabled=false"]
    for setting in ("spark.driver.host", "spark.driver.bindAddress"):
        spark += ["--conf", f"{setting}=127.0.0.1"]
    command = ["spark-submit", *spark, DRIVER, "--factmill", binary, "--output", "cluster"]
    env = {**os.environ, "SPARK_LOCAL_IP": "127.0.0.1"}
    return subprocess.run(
        command, cwd=folder, env=env, capture_output=True, text=True, timeout=600, check=False
    )


def faulty(folder, fault):
    """A factmill that runs some shell code first. $2 is the worker's command."""
    script = folder / "faulty"
    script.write_text(f'#!/bin/sh\nif [ "$1" = worker ]; then {fault}; fi\nexec {FACTMILL} "$@"\n')
    script.chmod(0o755)
    return str(script)


def add_firms(folder):
    """Documents from which a firm's country is inferred. The KB lacks the last of them."""
    documents, facts = [], ["relation\tsubject\tobject"]
    for number in range(120):
        firm, town, land = (f"{kind}{number}" for kind in ("Firm", "Town", "Land"))
        stated = [(firm, "sits_in", town), (town, "lies_in", land)]
        inferred = (firm, "pays_tax_to", land)
        text, mentions = "", []
        for subject, relation, target in stated + [inferred] * (number % 3 == 0):
            for entity, after in ((subject, f" {relation.replace('_', ' ')} "), (target, ". ")):
                span = {"start": len(text), "end": len(text + entity)}
                mentions.append({**span, "entity": entity, "type": entity[:4]})
                text += entity + after
        documents.append(json.dumps({"id": firm, "text": text, "mentions": mentions}))
        facts += [f"{r}\t{s}\t{o}" for s, r, o in [*stated, inferred] if number < 100]
    (folder / "corpora/firms.jsonl").write_text("\n".join(documents))
    (folder / "kb/firms.tsv").write_text("\n".join(facts))


@pytest.fixture
def folder(tmp_path):
    factmill(tmp_path, "init")
    lines = (tmp_path / "corpora/sample.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "corpora/sample.jsonl").write_bytes(b"".join(lines[:300]))
    add_firms(tmp_path)
    (tmp_path / "corpora/more.jsonl").write_bytes(b"".join([*lines[200:], b"{bad\n"]))
    return tmp_path


def test_the_result_equals_one_machines_even_when_tasks_crash(folder):
    crash_once = f'if mkdir "{folder}/crashed-$2"; then echo half a line; kill -9 $$; fi'
    done = submit(folder, faulty(folder, crash_once))
    assert done.returncode == 0, done.stderr
    assert (folder / "crashed-split").exists() and (folder / "crashed-score").exists()
    factmill(folder, "run", "--output", "local")
    for name in ("facts.tsv", "evidence.nq.gz", "model", "report.json", "rejects.jsonl"):
        cluster, local = (
            (folder / out / "current" / name).read_bytes() for out in ("cluster", "local")
        )
        assert cluster == local, name
    exported = factmill(folder, "export", "--output", "cluster")
    assert exported.count(b"\tstated\t") > 10 and exported.count(b"\tinferred\t") > 5


@pytest.mark.parametrize(
    ("fault", "message"),
    [("exit 3", "non-zero exit status 3"), ('[ "$2" = score ] && exit 0', "not every partition")],
)
def test_a_broken_worker_fails_the_job(folder, fault, message):
    done = submit(folder, faulty(folder, fault))
    assert done.returncode != 0
    assert message in done.stdout + done.stderr
    assert not (folder / "cluster/current").exists()
