"""Times `vnner label` with a simulated labeller, and `vnner serve` against empty FastAPI routes."""

import http.client
import json
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Annotated, Any, NamedTuple

import psutil
import typer
from fastapi import Body, FastAPI

from benchmarks.corpora import Corpora, sentences_of
from benchmarks.table import heading, row
from vnner import Document, read
from vnner.labelling.learner import ANSWERS_PER_ROUND

LABELS = 300
REQUESTS = 3_200

empty_app = FastAPI()


@empty_app.post("/usual")
def usual_route(text: Annotated[str, Body(embed=True)]) -> dict[str, Any]:
    """Takes a text and returns a record, as a model's route would, but does no work."""
    return {"text": text, "entities": []}


@empty_app.post("/bare")
async def bare_route() -> None:
    """Does not even read the request, so it is the fastest route that FastAPI can serve."""


class Server(NamedTuple):
    process: psutil.Process
    port: int
    token: str

    def cpu_seconds(self) -> float:
        """Returns the CPU time so far, with that of the training process."""
        return sum(sum(each.cpu_times()[:2]) for each in [self.process, *self.process.children()])


@contextmanager
def started(*arguments: object) -> Iterator[Server]:
    """Runs a Python module until it has printed its address."""
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            printed = ""
            while not (address := re.search(r"http://[\d.]+:(\d+)/?#?(\S*)", printed)):
                line = process.stderr.readline() if process.stderr else ""
                assert line, printed
                printed += line
            yield Server(psutil.Process(process.pid), int(address[1]), address[2])
        finally:
            process.kill()


class Labeller:
    """Makes the page's requests, and answers each record with a corpus's own labels."""

    def __init__(self, server: Server, corpus: list[Document]) -> None:
        self.server = server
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

    def wait_for_model(self) -> None:
        """Waits until a model has learned every answer, been scored, and picked new records."""
        while (status := self.status())["training"] or not any(
            point["labels"] == status["labelled"] for point in status["curve"]
        ):
            time.sleep(0.2)

    def _request(self, method: str, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {self.server.token}"}
        headers["Content-Type"] = "application/json"
        with closing(http.client.HTTPConnection("127.0.0.1", self.server.port)) as connection:
            connection.request(method, f"/api/{path}", json.dumps(body), headers)
            response = connection.getresponse()
            assert response.status == 200, response.read()
            return json.load(response)


@contextmanager
def labelling(pool: Path, corpus: list[Document], work: Path) -> Iterator[Labeller]:
    types = sorted({entity.label for document in corpus for entity in document.entities})
    project = work / "project"
    shutil.rmtree(project, ignore_errors=True)
    options = ["--types", ",".join(types), "-o", project, "--no-browser", "--threads", 1]
    with started("vnner", "label", pool, *options) as server:
        yield Labeller(server, corpus)


def milliseconds(waits: list[float]) -> str:
    return f"median {1000 * median(waits):.0f} ms, slowest {1000 * max(waits):.0f} ms"


def seconds(start: float, cpu: float) -> str:
    return f"{time.perf_counter() - start:.1f} s ({cpu:.1f} s of CPU time)"


def loop(corpora: Corpora) -> None:
    """Labels a record every half second, so that a model is nearly always in training."""
    pool = corpora.file("phoner", "train")
    with labelling(pool, sentences_of(pool), corpora.work) as labeller:
        waits = []
        while (status := labeller.status())["labelled"] < LABELS - 8:
            wait = labeller.answer()
            if status["training"]:
                waits.append(wait)
            time.sleep(0.5)
        row("The next record, while a model trains", milliseconds(waits))
        labeller.wait_for_model()
        for _ in range(ANSWERS_PER_ROUND):
            labeller.answer()
        start, cpu_before = time.perf_counter(), labeller.server.cpu_seconds()
        labeller.wait_for_model()
        taken = seconds(start, labeller.server.cpu_seconds() - cpu_before)
        status = labeller.status()
        row(f"A new model, its scores and its picks, at {status['labelled']} labels", taken)
        entities = sum(len(each.entities) for each in read(corpora.work / "project/labels.jsonl"))
        row("Corrected suggestions", f"{status['corrections']}, for {entities} entities")
        row(f"F1 on the {status['test']} test records", f"{100 * status['curve'][-1]['f1']:.1f}")


def million(corpora: Corpora) -> None:
    corpus = sentences_of(corpora.file("phoner", "train"))
    texts = enumerate(islice(cycle(document.text for document in corpus), 1_000_000))
    pool = corpora.made("million-distinct.txt", lambda: (f"{text} ({n})" for n, text in texts))
    start = time.perf_counter()
    with labelling(pool, corpus, corpora.work) as labeller:
        row("The first record of a million", seconds(start, labeller.server.cpu_seconds()))
        waits = []
        while labeller.status()["total"] < 1_000_000:
            waits.append(labeller.answer())
            time.sleep(0.5)
        row("Reading the whole pool", seconds(start, labeller.server.cpu_seconds()))
        row("The next record, meanwhile", milliseconds(waits))
        row("Memory of the server", f"{labeller.server.process.memory_info().rss >> 20} MB")


def request_rate(server: Server, path: str, texts: list[str], clients: int) -> float:
    """Returns the requests answered in each second of the server's CPU time."""
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n".encode()
    bodies = (json.dumps({"text": text}, ensure_ascii=False).encode() for text in texts)
    requests = cycle([head + b"Content-Length: %d\r\n\r\n%s" % (len(b), b) for b in bodies])
    connections = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(clients)]
    cpu_before = server.cpu_seconds()
    for _ in range(REQUESTS // clients):
        for connection in connections:
            connection.sendall(next(requests))
        for connection in connections:
            response = http.client.HTTPResponse(connection)
            response.begin()
            assert response.status == 200 and response.read()
    return REQUESTS / (server.cpu_seconds() - cpu_before)


def serve(corpora: Corpora) -> None:
    texts = [document.text for document in sentences_of(corpora.file("phoner", "test"))]
    with (
        started("vnner", "serve", "--port", 0, "--threads", 1) as served,
        started(
            "uvicorn", "benchmarks.labelling:empty_app", "--no-access-log", "--port", 0
        ) as empty,
    ):
        routes = [(served, "/entities"), (empty, "/usual"), (empty, "/bare")]
        for clients in (1, 16):
            runs = [[request_rate(*route, texts, clients) for route in routes] for _ in range(5)]
            rate, usual, bare = map(median, zip(*runs, strict=True))
            shares = f"{rate / usual:.2f} of the usual empty route, {rate / bare:.2f} of a bare one"
            row(
                f"`serve`, a sentence a request, {clients} at a time",
                f"{rate:,.0f} a second: {shares}",
            )


BENCHMARKS = {benchmark.__name__: benchmark for benchmark in (loop, million, serve)}


def main(
    data: Path,
    names: Annotated[list[str] | None, typer.Argument(help=", ".join(BENCHMARKS))] = None,
    work: Path = Path("build/bench"),
) -> None:
    heading("Measure", "Result")
    for name in names or BENCHMARKS:
        BENCHMARKS[name](Corpora(data, work))


if __name__ == "__main__":
    typer.run(main)
