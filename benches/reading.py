"""How well and how fast text is linked and dumps are read. The samples lie beside DATA."""

import gzip
import json
import re
import statistics
import tarfile
from pathlib import Path
from typing import Any

from harness import LARGE_SET, Bench, Table

FIFTHS = 5
REPEATS = 3
COPIES = 10
NT_COPIES = 400
Links = dict[tuple[int, int], str]


def formats(bench: Bench) -> Path:
    return bench.data.parent / "formats"


def converted(bench: Bench, *flags: str | Path) -> dict[str, Any]:
    lines = bench.factmill("convert", *flags).stdout.split("\n")[:-1]
    return {document["url"]: document for document in map(json.loads, lines)}


def links_of(document: Any) -> Links:
    """Dates, numbers and new entities are no links."""
    mentions = (
        mention
        for mention in document["mentions"]
        if not mention["entity"].startswith(('"', "new:"))
    )
    return {(mention["start"], mention["end"]): mention["entity"] for mention in mentions}


def linking(bench: Bench) -> None:
    """Each fifth of the pages loses its links in turn, and is linked with the help of the others."""
    archive = formats(bench) / "html/wikipedia-pages.tar.xz"
    (bench.scratch / "bare.toml").write_text("coreference = false\n", encoding="utf-8")
    truth = converted(bench, "--config", "bare.toml", "--corpus", archive)
    with tarfile.open(archive) as tar:
        files = [tar.extractfile(member) for member in tar]
        pages = [file.read() for file in files if file]
    table = Table("Fifth", "Links", "Target known", "Precision", "Recall", "Precision on all")
    sums = [0] * 6
    for fifth in range(FIFTHS):
        folder = bench.scratch / f"pages{fifth}"
        folder.mkdir()
        for number, page in enumerate(pages):
            bare = re.sub(rb"(<a\b[^>]*?)href=", rb"\1was=", page)
            (folder / f"{number}.html").write_bytes(bare if number % FIFTHS == fifth else page)
        found = converted(bench, "--corpus", folder)
        counts = restored(truth, found, set(list(truth)[fifth::FIFTHS]))
        sums = [one + other for one, other in zip(sums, counts, strict=True)]
        table.row(str(fifth + 1), *shares(counts))
    table.row("All", *shares(sums))


def restored(truth: dict[str, Any], found: dict[str, Any], held_out: set[str]) -> list[int]:
    """The links, those answered and those right: of all, and of those whose target is known."""
    others = (links_of(page).values() for url, page in truth.items() if url not in held_out)
    known = {entity for entities in others for entity in entities}
    counts = [0] * 6
    for url in held_out:
        if truth[url]["text"] != found[url]["text"]:
            raise ValueError(f"{url} lost more than its links")
        answers = links_of(found[url])
        for (start, end), entity in links_of(truth[url]).items():
            # An answer to a part of a link, or to more than it, is an answer too.
            said = [answer for (a, b), answer in answers.items() if a < end and start < b]
            for first in (0, 3) if entity in known else (0,):
                counts[first] += 1
                counts[first + 1] += bool(said)
                counts[first + 2] += entity in said
    return counts


def shares(counts: list[int]) -> list[str | float]:
    links, answered, right, known, known_answered, known_right = counts
    return [links, known, known_right / known_answered, known_right / known, right / answered]


def tagging(bench: Bench) -> None:
    ner = bench.data.parent / "text/ner"
    unlabelled = [
        f"--corpus={formats(bench) / folder}" for folder in ("plain", "html", "mediawiki")
    ]
    helped = [f"--kb={bench.data / LARGE_SET / 'train/kb.tsv.gz'}", *unlabelled]
    table = Table("Set", "Learns from", "Strict F1", "Lenient F1", "Untyped F1", "Seconds")
    for name in ("wikigold", "wnut17"):
        labels = f"--tagger={ner / name}-train.conll"
        for sources, flags in (
            ("The KB and the text", helped),
            ("The labels", [labels]),
            ("All three", [labels, *helped]),
        ):
            usage = bench.factmill("tag", ner / f"{name}-dev.conll", *flags)
            scores = re.findall(r" (\d\.\d+) *$", usage.stdout.split("\n\n")[0], re.MULTILINE)
            table.row(name, sources, *scores, f"{usage.seconds:.0f}")


def biographies(bench: Bench) -> None:
    folder = bench.data.parent / "gaps/biographies"
    table = Table(
        *("Flags", "Judged", "Claimed precision", "True precision"),
        *("Birth dates", "Birthplaces", "Spouses", "Seconds"),
    )
    for flags in ((), ("--pretrained",)):
        usage = bench.tool("biographies.py", bench.binary, folder, *flags)
        table.row(" ".join(flags), *usage.stdout.split()[1::2], f"{usage.seconds:.0f}")


def reading(bench: Bench) -> None:
    """The whole of `convert`, from unpacked files to a pipe."""
    triples = gzip.decompress((formats(bench) / "freebase/mixed-nodes.nt.gz").read_bytes())
    text = gzip.decompress((formats(bench) / "plain/wikiextractor.txt.gz").read_bytes())
    with (bench.scratch / "dump.nt").open("wb") as dump:
        for copy in range(NT_COPIES):
            dump.write(triples.replace(b"/ns/m.0", b"/ns/m.%d_" % copy))
    (bench.scratch / "text.txt").write_bytes(text * COPIES)
    lines, kb = triples.count(b"\n") * NT_COPIES, bench.data / LARGE_SET / "train/kb.tsv.gz"
    chosen = "people.person.place_of_birth,people.person.nationality,film.film.directed_by"
    size = len(text) / 1e6
    table = Table("Input", "Size", "Seconds", "A second", "Peak MB")
    for name, amount, unit, flags in (
        ("N-Triples, three relations", lines, "lines", ("--kb=dump.nt", "--relations", chosen)),
        ("N-Triples, all relations", lines, "lines", ("--kb=dump.nt",)),
        ("Plain text", size, "MB", (f"--kb={kb}", f"--corpus={formats(bench) / 'plain'}")),
        ("Plain text", size * COPIES, "MB", (f"--kb={kb}", "--corpus=text.txt")),
    ):
        runs = [bench.factmill("convert", *flags) for _ in range(REPEATS)]
        seconds = statistics.median(run.seconds for run in runs)
        sizes = (f"{number:,.0f} {unit}" for number in (amount, amount / seconds))
        table.row(name, next(sizes), f"{seconds:.1f}", next(sizes), runs[0].megabytes)
