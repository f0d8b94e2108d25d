"""How the server holds up under look-ups, while runs are published and heavy queries run."""

import http.client
import itertools
import re
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

from harness import LARGE_SET, Bench, Table

CLIENTS = 8
SECONDS = 10
PUBLISHES = 20
NUMBERS = " ".join(map(str, range(300)))
ENDLESS = "SELECT (COUNT(*) AS ?n) {{ {} }}".format(
    " ".join(f"VALUES ?{name} {{ {NUMBERS} }}" for name in "abcde")
)


def sparql(query: str) -> str:
    return f"/sparql?query={quote(query)}"


def look_up(iri: str) -> str:
    facts = f"{{ <{iri}> ?p ?o }} UNION {{ ?s ?p <{iri}> }}"
    return sparql(f"SELECT * {{ {{ {facts} }} UNION {{ GRAPH fm:kbGraph {{ {facts} }} }} }}")


def under_load(port: int, paths: list[str], meanwhile: Callable[[], object]) -> list[str]:
    """Requests a second, the median and the 99th percentile in ms, and the failures."""
    is_done = threading.Event()

    def client(first: int) -> list[tuple[float, bool]]:
        connection, taken = http.client.HTTPConnection("127.0.0.1", port), []
        for path in itertools.cycle(paths[first::CLIENTS]):
            if is_done.is_set():
                break
            started = time.monotonic()
            connection.request("GET", path)
            response = connection.getresponse()
            response.read()
            taken.append((time.monotonic() - started, response.status == http.client.OK))
        return taken

    started = time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = pool.map(client, range(CLIENTS))
        try:
            meanwhile()
        finally:
            is_done.set()
        taken = sorted(seconds for each in clients for seconds in each)
    rate = len(taken) / (time.monotonic() - started)
    times = [f"{taken[int(share * len(taken))][0] * 1000:.1f}" for share in (0.5, 0.99)]
    return [f"{rate:,.0f}", *times, str(sum(not is_ok for _, is_ok in taken))]


def megabytes(server: int) -> int:
    """Of the server and its workers."""
    lists = Path(f"/proc/{server}/task").glob("*/children")
    pids = [str(server), *(pid for children in lists for pid in children.read_text().split())]
    pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids)
    return pages * 4096 // 1_000_000


def serve(bench: Bench) -> None:
    inputs = bench.inputs(bench.data / LARGE_SET / "train")
    bench.factmill("run", *inputs)
    entities = "SELECT DISTINCT ?s { GRAPH fm:kbGraph { ?s ?p ?o } } ORDER BY MD5(STR(?s))"
    iris = re.findall("<(.+)>", bench.factmill("query", "--format", "tsv", entities).stdout)
    look_ups = [look_up(iri) for iri in iris]
    pages = [f"/entity?id={quote(iri.rsplit('/', 1)[1], safe='%')}" for iri in iris]
    command = [str(bench.binary), "serve", "--bind", "127.0.0.1:0", "--verdicts", "verdicts.jsonl"]
    with subprocess.Popen(command, cwd=bench.scratch, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            line = next(said for said in server.stderr if "Listening" in said)
            port, memory = int(re.findall(r":(\d+)/", line)[0]), []

            def publish() -> None:
                for _ in range(PUBLISHES):
                    bench.factmill("run", *inputs, "--keep-model", "--force")
                    time.sleep(2)
                    memory.append(megabytes(server.pid))

            def heavy() -> None:
                others = [http.client.HTTPConnection("127.0.0.1", port) for _ in range(CLIENTS)]
                for other in others:
                    other.request("GET", sparql(ENDLESS))
                time.sleep(SECONDS)
                for other in others:
                    other.close()

            table = Table("Requests", "Meanwhile", "A second", "Median, ms", "p99, ms", "Failed")
            for name, paths, other, meanwhile in (
                ("Look-ups", look_ups, "", lambda: time.sleep(SECONDS)),
                ("Entity pages", pages, "", lambda: time.sleep(SECONDS)),
                ("Look-ups", look_ups, f"{PUBLISHES} runs are published", publish),
                ("Look-ups", look_ups, f"{CLIENTS} endless queries", heavy),
            ):
                table.row(name, other, *under_load(port, paths, meanwhile))
            print(f"\nMB after each publish: {memory}")
        finally:
            server.kill()
