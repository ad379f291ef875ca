"""Runs active learning in the background: it trains, scores, and picks the next records."""

import logging
import random
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from vnner.document import Document
from vnner.errors import VnnerError
from vnner.labelling.curve import update_curve
from vnner.labelling.items import LABELS, TEST, Item, digest, spans_of, text_id, with_spans
from vnner.labelling.pool import TEST_EVERY, Pool
from vnner.labelling.project import MODEL, PREDICTIONS, Project
from vnner.labelling.worker import Worker
from vnner.model.folder import load_model, save_model
from vnner.selection import choose
from vnner.tagger import Tagger
from vnner.tagging.combination import Combination
from vnner.tagging.parallel import thread_count
from vnner.training.job import fit

logger = logging.getLogger(__name__)

ANSWERS_PER_ROUND = 10
IDLE_SECONDS = 10  # After a pause this long, fewer answers start a round too.
RULES_UNTIL = 30  # From this many labelled records on, the model suggests without the rules.
_CANDIDATES, _PICKS, _COMING_TESTS = 10_000, 50, 300  # These are numbers of records in a round.


class Learner:
    """Offers records with suggestions, and improves both as answers arrive.

    `start` has the rules and the model to extend, if any. `word_list` has the rules' phrases.
    """

    def __init__(
        self,
        project: Project,
        pool: Pool,
        start: Combination,
        word_list: Sequence[tuple[str, str]],
        threads: int | None,
    ) -> None:
        self._project, self._pool = project, pool
        self._init = self._model = start.models[0] if start.models else None
        self._rules, self._word_list = start.rules, word_list
        self._threads = threads or max(thread_count(None) - 1, 1)  # The browser needs a core too.
        self._new_answers, self._error, self._is_training, self._is_closed = 0, "", False, False
        self._round_wanted, self._round_lock = threading.Event(), threading.Lock()
        if not (project.folder / MODEL).exists():
            project.update_settings(trained_on=None)
        if project.settings.trained_on:
            self._model = load_model(project.folder / MODEL)
        elif self._init:
            save_model(self._init, project.folder / MODEL)
        self._worker = Worker()
        self._tagger = self._new_tagger()
        self._picks = _pick(self._tagger, self._unanswered(LABELS), project.documents(LABELS))
        self._round_wanted.set()  # An earlier run may have left answers that no model has learned.
        threading.Thread(target=self._work_in_background, daemon=True).start()

    @property
    def is_behind(self) -> bool:
        """Says whether there are labels that the saved model has not learned."""
        labels = self._project.documents(LABELS)
        has_entities = any(document.entities for document in labels)
        return has_entities and digest(labels) != self._project.settings.trained_on

    def queue(self) -> Iterator[Item]:
        """Yields the records to label, best first. Some may have been answered already."""
        # Until the whole pool is read, the sample is not random enough to test on.
        is_test_due = self._pool.is_read and (len(self._project.items) + 1) % TEST_EVERY == 0
        tests = (item for item in self._pool.sample if item.file == TEST)
        others = (item for item in self._pool.sample if item.file == LABELS)
        return chain(tests if is_test_due else (), self._picks, others, tests)

    def with_suggestions(self, item: Item) -> Item:
        """Adds the model's spans. Test records get none, as that would bias their labels."""
        tagged = self._tagger.tag_documents([item.document])
        shown = [] if item.file == TEST else spans_of(next(tagged).entities)
        notes = {"source": str(item.document.place), "shown": shown}
        return Item(item.id, with_spans(item.document, shown), item.file, notes)

    def status(self) -> dict[str, object]:
        state = {"total": self._pool.size, "saved": self._model is not None}
        return state | {"training": self._is_training, "error": self._error}

    def count_answer(self) -> None:
        self._new_answers += 1
        if self._new_answers >= ANSWERS_PER_ROUND:
            self._round_wanted.set()

    def train(self) -> None:
        """Retrains on any new labels, saves the model, and updates the learning curve."""
        project = self._project
        with self._round_lock:
            labels = project.documents(LABELS)
            if self.is_behind:
                self._is_training = True
                self._model = self._worker.call(
                    fit,
                    labels,
                    init=self._init,
                    types=project.settings.types,
                    word_list=self._word_list,
                    threads=self._threads,
                )
                self._tagger = self._new_tagger()
                save_model(self._model, project.folder / MODEL)
                project.update_settings(trained_on=digest(labels))
            if self._model:
                curve = self._worker.call(
                    update_curve,
                    project.folder / PREDICTIONS,
                    self._new_tagger(with_rules=False),
                    len(labels) if project.settings.trained_on else 0,
                    project.documents(TEST),
                    self._unanswered(TEST)[:_COMING_TESTS],
                )
                project.update_settings(curve=curve)

    def close(self) -> None:
        self._is_closed = True
        self._round_wanted.set()
        self._worker.stop()
        with self._round_lock:  # This waits for a model that is being saved.
            pass

    def _work_in_background(self) -> None:
        while not (self._pool.is_read or self._is_closed):
            self._attempt(self._pool.read_more)
        while not self._is_closed:
            answers_before = self._new_answers
            if self._round_wanted.wait(IDLE_SECONDS) or 0 < answers_before == self._new_answers:
                self._attempt(self._run_round)
                self._is_training = False

    def _attempt(self, job: Callable[[], None]) -> None:
        """Runs a background job. If it fails, the page shows the error and labelling continues."""
        try:
            job()
        except (VnnerError, OSError) as error:
            if not self._is_closed:
                self._error = str(error)
                logger.warning("%s", error)

    def _run_round(self) -> None:
        self._round_wanted.clear()
        self._new_answers = 0
        self.train()
        candidates, labels = self._unanswered(LABELS), self._project.documents(LABELS)
        candidates = random.sample(candidates, min(len(candidates), _CANDIDATES))
        with self._round_lock:
            self._picks = self._worker.call(_pick, self._tagger, candidates, labels)

    def _new_tagger(self, with_rules: bool = True) -> Tagger:
        """Returns a tagger of the latest model that finds only the project's types."""
        models = (self._model,) if self._model else ()
        is_early = not models or len(self._project.documents(LABELS)) < RULES_UNTIL
        rules = self._rules if with_rules and is_early else None
        found = Combination(models, rules).labels
        types = tuple(label for label in found if label in self._project.settings.types)
        return Tagger(Combination(models, rules, types) if types else Combination(()), 1)

    def _unanswered(self, file: str) -> list[Document]:
        sample, answered = self._pool.sample, self._project.items
        return [item.document for item in sample if item.file == file and item.id not in answered]


def _pick(tagger: Tagger, candidates: list[Document], labelled: list[Document]) -> list[Item]:
    models = tagger.combination.models
    by_uncertainty = any(label in tagger.labels for model in models for label in model.labels)
    picks = choose(candidates, _PICKS, tagger, labelled, by_uncertainty=by_uncertainty)
    originals = {document.text: document for document in candidates}
    return [Item(text_id(pick.text), originals[pick.text]) for pick in picks]
