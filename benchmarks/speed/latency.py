"""Times one short text: in a running program, in a new one, and on a new machine."""

import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.corpora import Corpora, sentences_in
from benchmarks.measure import Run, command, contender
from benchmarks.speed.comparison import Job, fastest, report_times
from benchmarks.speed.training import model_of

_CALLS = 1000


def latency(corpora: Corpora) -> None:
    many = corpora.made("many.txt", lambda: islice(sentences_in(corpora.wikipedia(150)), _CALLS))
    one = corpora.made("one.txt", lambda: iter(["Bà Trần Thu Hà sống ở Cần Thơ."]))

    def calls(name: str, file: Path, whole: bool = False) -> Job:
        return partial(contender, name, "text", model_of(corpora, name), file, whole=whole)

    def on_a_new_machine() -> Run:
        with tempfile.TemporaryDirectory() as cache:
            return command("predict", one, XDG_CACHE_HOME=cache)

    runs = fastest({"spaCy": calls("spacy", many), "tagger(text)": calls("vnner", many)}, 3)
    runs["underthesea"] = calls("underthesea", many)()
    against = dict.fromkeys(["tagger(text)", "underthesea"], "spaCy")
    report_times("One sentence a call", runs, against, _CALLS)

    jobs: dict[str, Job] = {
        "underthesea": calls("underthesea", one, whole=True),
        "spaCy": calls("spacy", one, whole=True),
        "vnner.load": calls("vnner", one, whole=True),
        "predict -m general": partial(command, "predict", one),
        "The same, the very first time": on_a_new_machine,
    }
    against = dict.fromkeys(islice(jobs, 1, None), "underthesea")
    report_times("Process start to first answer", fastest(jobs, 3), against)
