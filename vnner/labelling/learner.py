"""Active learning in the background: train on the answers, score, and pick the next records."""

import logging
import random
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from vnner.document import Document
from vnner.errors import VnnerError
from vnner.labelling.curve import update_curve
from vnner.labelling.pool import TEST_EVERY, Pool
from vnner.labelling.project import LABELS, MODEL, PREDICTIONS, TEST, Item, Project, digest, text_id
from vnner.labelling.worker import Worker
from vnner.model.folder import load_model, save_model
from vnner.selection import choose
from vnner.tagger import Tagger
from vnner.tagging.combination import Combination
from vnner.tagging.parallel import thread_count
from vnner.training.fit import fit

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
        self.project, self.pool = project, pool
        self.is_training = False
        self.errors: dict[str, str] = {}  # The last failure of each job in the background.
        self._init = self._model = start.models[0] if start.models else None
        self._rules, self._word_list = start.rules, word_list
        self._threads = threads or max(thread_count(None) - 1, 1)  # The browser needs a core too.
        self._new_answers, self._is_closed = 0, False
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
        for job in (self._read_pool, self._keep_learning):
            threading.Thread(target=job, daemon=True).start()

    @property
    def is_behind(self) -> bool:
        """Whether there are labels that the saved model has not learned."""
        labels = self.project.documents(LABELS)
        has_entities = any(document.entities for document in labels)
        return has_entities and digest(labels) != self.project.settings.trained_on

    def queue(self) -> Iterator[Item]:
        """Yields the records to label, best first. Some may have been answered already."""
        # Until the whole pool is read, the sample is not random enough to test on.
        is_test_due = self.pool.is_read and (len(self.project.items) + 1) % TEST_EVERY == 0
        tests = (item for item in self.pool.sample if item.file == TEST)
        others = (item for item in self.pool.sample if item.file == LABELS)
        return chain(tests if is_test_due else (), self._picks, others, tests)

    def suggest(self, item: Item) -> Document:
        """Test records get no suggestions, which would bias their labels towards the model."""
        if item.file == TEST:
            return item.document
        return next(self._tagger.tag_documents([item.document]))

    def count_answer(self) -> None:
        self._new_answers += 1
        if self._new_answers >= ANSWERS_PER_ROUND:
            self._round_wanted.set()

    def train(self) -> None:
        """Brings the saved model and the learning curve up to date."""
        project = self.project
        with self._round_lock:
            labels = project.documents(LABELS)
            if self.is_behind:
                self.is_training = True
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

    def _read_pool(self) -> None:
        while not (self.pool.is_read or self._is_closed):
            self._run_reporting_errors(self.pool.read_more)
        self._round_wanted.set()

    def _keep_learning(self) -> None:
        while not self._is_closed:
            answers_before = self._new_answers
            if self._round_wanted.wait(IDLE_SECONDS) or 0 < answers_before == self._new_answers:
                self._round_wanted.clear()
                self._new_answers = 0
                self._run_reporting_errors(self._run_round)
                self.is_training = False

    def _run_round(self) -> None:
        self.train()
        candidates, labels = self._unanswered(LABELS), self.project.documents(LABELS)
        candidates = random.sample(candidates, min(len(candidates), _CANDIDATES))
        with self._round_lock:
            self._picks = self._worker.call(_pick, self._tagger, candidates, labels)

    def _run_reporting_errors(self, job: Callable[[], None]) -> None:
        """Labelling goes on after a failure in the background, which the page shows."""
        try:
            job()
            self.errors.pop(job.__name__, None)
        except (VnnerError, OSError) as error:
            if not self._is_closed:
                self.errors[job.__name__] = str(error)
                logger.warning("%s", error)

    def _new_tagger(self, with_rules: bool = True) -> Tagger:
        """Returns a tagger of the latest model that finds only the project's types."""
        models = (self._model,) if self._model else ()
        is_early = not models or len(self.project.documents(LABELS)) < RULES_UNTIL
        rules = self._rules if with_rules and is_early else None
        found = Combination(models, rules).labels
        types = tuple(label for label in found if label in self.project.settings.types)
        return Tagger(Combination(models, rules, types) if types else Combination(()), 1)

    def _unanswered(self, file: str) -> list[Document]:
        sample, answered = self.pool.sample, self.project.items
        return [item.document for item in sample if item.file == file and item.id not in answered]


def _pick(tagger: Tagger, candidates: list[Document], labelled: list[Document]) -> list[Item]:
    models = tagger.combination.models
    by_uncertainty = any(label in tagger.labels for model in models for label in model.labels)
    picks = choose(candidates, _PICKS, tagger, labelled, by_uncertainty=by_uncertainty)
    originals = {document.text: document for document in candidates}
    return [Item(text_id(pick.text), originals[pick.text]) for pick in picks]
