"""Times `vnner label` with a simulated labeller, and `vnner serve` against an empty FastAPI route.

Usage: python -m benchmarks.labelling DATA WORK [loop] [million] [serve]
"""

import http.client
import json
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from fastapi import FastAPI

from benchmarks.corpora import Corpora, sentences_of
from benchmarks.table import heading, row
from vnner import Document
from vnner.labelling.learner import ANSWERS_PER_ROUND

LABELS = 300
REQUESTS = 4_000

empty_app = FastAPI()


@empty_app.post("/entities")
async def empty_route() -> None:
    pass


@contextmanager
def started(*arguments: object) -> Iterator[tuple[psutil.Process, int, str]]:
    """Runs a Python module that prints an address. Yields its process, its port and any token."""
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            assert process.stderr
            addresses = (
                re.search(r"http://[\d.]+:(\d+)/?#?(\S*)", each) for each in process.stderr
            )
            address = next(filter(None, addresses))
            yield psutil.Process(process.pid), int(address[1]), address[2]
        finally:
            process.kill()


class Labeller:
    """Makes the page's requests, and answers each record with a corpus's own labels."""

    def __init__(self, port: int, token: str, corpus: list[Document]) -> None:
        self._port = port
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._gold = {each.text: [entity.identity for entity in each.entities] for each in corpus}
        self._record = self._request("GET", "next?tab=1")

    def answer(self) -> float:
        """Returns the seconds from pressing Enter to having the next record."""
        start, record = time.perf_counter(), self._record
        path = f"records/{record['id']}?version={record['version']}"
        self._request("PUT", path, self._gold.get(record["text"], []))
        self._record = self._request("GET", "next?tab=1")
        return time.perf_counter() - start

    def status(self) -> Any:
        return self._request("GET", "status")

    def wait_for_model(self) -> float:
        """Returns the seconds until a model has learned the answers so far, and has been scored."""
        start, labelled = time.perf_counter(), self.status()["labelled"]
        while not any(point["labels"] >= labelled for point in self.status()["curve"]):
            time.sleep(0.1)
        return time.perf_counter() - start

    def _request(self, method: str, path: str, body: object = None) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self._port)
        connection.request(method, f"/api/{path}", json.dumps(body), self._headers)
        with connection.getresponse() as response:
            assert response.status == 200, response.read()
            return json.load(response)


@contextmanager
def labelling(pool: Path, corpus: list[Document], work: Path) -> Iterator[Labeller]:
    types = sorted({entity.label for document in corpus for entity in document.entities})
    project = work / "project"
    shutil.rmtree(project, ignore_errors=True)
    options = ["--types", ",".join(types), "-o", project, "--no-browser", "--threads", 1]
    with started("vnner", "label", pool, *options) as (_, port, token):
        yield Labeller(port, token, corpus)


def milliseconds(waits: list[float]) -> str:
    slowest = sorted(waits)[int(0.99 * len(waits))]
    return f"median {1000 * median(waits):.0f}, 99th percentile {1000 * slowest:.0f} ms"


def loop(corpora: Corpora) -> None:
    """A labeller who takes half a second for each record, so that a model is always in training."""
    pool = corpora.file("phoner", "train")
    corpus = sentences_of(pool)
    with labelling(pool, corpus, corpora.work) as labeller:
        waits = []
        while (status := labeller.status())["labelled"] < LABELS - ANSWERS_PER_ROUND:
            wait = labeller.answer()
            waits += [wait] * status["training"]
            time.sleep(0.5)
        row("The next record, while a model trains", milliseconds(waits))
        labeller.wait_for_model()
        time.sleep(10)  # The round ends by picking the next records.
        for _ in range(ANSWERS_PER_ROUND):
            labeller.answer()
        seconds, status = labeller.wait_for_model(), labeller.status()
        row(f"A new model, at {status['labelled']} labels", f"{seconds:.1f} s")
        entities = sum(each["count"] for each in status["types"])
        row("Corrections", f"{status['corrections']}, for {entities} entities")
        row(
            f"F1 on the project's {status['test']} test records", f"{status['curve'][-1]['f1']:.1%}"
        )


def million(corpora: Corpora) -> None:
    corpus = sentences_of(corpora.file("phoner", "train"))
    texts = enumerate(islice(cycle(document.text for document in corpus), 1_000_000))
    pool = corpora.made("million-distinct.txt", lambda: (f"{text} {n}" for n, text in texts))
    start = time.perf_counter()
    with labelling(pool, corpus, corpora.work) as labeller:
        row("The first record of a pool of a million", f"{time.perf_counter() - start:.1f} s")
        waits = []
        while labeller.status()["total"] < 1_000_000:
            waits.append(labeller.answer())
            time.sleep(0.2)
        row("Reading the rest of that pool", f"{time.perf_counter() - start:.0f} s")
        row("The next record, meanwhile", milliseconds(waits))


def request_rate(server: psutil.Process, port: int, texts: list[str], clients: int) -> float:
    """Returns the requests answered in each second of the server's CPU time."""
    head = b"POST /entities HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s"
    bodies = (json.dumps({"text": text}, ensure_ascii=False).encode() for text in texts)
    requests = cycle([head % (len(body), body) for body in bodies])
    connections = [socket.create_connection(("127.0.0.1", port)) for _ in range(clients)]
    before = sum(server.cpu_times()[:2])
    for _ in range(REQUESTS // clients):
        for connection in connections:
            connection.sendall(next(requests))
        for connection in connections:
            response = http.client.HTTPResponse(connection)
            response.begin()
            assert response.status == 200 and response.read()
    return REQUESTS / (sum(server.cpu_times()[:2]) - before)


def serve(corpora: Corpora) -> None:
    texts = [document.text for document in sentences_of(corpora.file("phoner", "test"))]
    empty = ["uvicorn", "benchmarks.labelling:empty_app", "--no-access-log"]
    with (
        started(*empty, "--port", 0) as baseline,
        started("vnner", "serve", "--port", 0, "--threads", 1) as served,
    ):
        for clients in (1, 16, 64):
            runs = [
                [
                    request_rate(process, port, texts, clients)
                    for process, port, _ in (served, baseline)
                ]
                for _ in range(5)
            ]
            ours, theirs = map(median, zip(*runs, strict=True))
            rates = f"{ours:,.0f} requests a second; {ours / theirs:.2f} of an empty route"
            row(f"`serve`, a sentence a request, {clients} at a time", rates)


if __name__ == "__main__":
    data, work, *names = sys.argv[1:]
    heading("Measure", "Result")
    for benchmark in (loop, million, serve):
        if benchmark.__name__ in names or not names:
            benchmark(Corpora(Path(data), Path(work)))
