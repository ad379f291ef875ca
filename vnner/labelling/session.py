"""What the labelling page can ask for and do, apart from HTTP."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any
from zlib import crc32

from vnner.errors import UsageError, VnnerError, quoted
from vnner.labelling.learner import Learner
from vnner.labelling.pool import file_for
from vnner.labelling.project import (
    LABELS,
    MODEL,
    SKIPPED,
    TEST,
    Item,
    Project,
    Span,
    spans_of,
    with_spans,
)
from vnner.text.spans import piece_offsets

Json = dict[str, Any]


class ConflictError(VnnerError):
    """The record has changed since the page showed it, so saving would lose another answer."""


class Session:
    """Hands records to browser tabs and saves their answers. A review has no learner."""

    def __init__(self, project: Project, learner: Learner | None) -> None:
        self.project, self.learner = project, learner
        self._open: dict[str, Item] = {}  # The unanswered record that each tab has.

    def next_record(self, tab: str) -> Json | None:
        """Returns the tab's unanswered record, or else the best one that no other tab has."""
        with self.project.lock:
            if tab not in self._open or self._is_answered(self._open[tab]):
                taken = {item.id for item in self._open.values()}
                free = (item for item in self._queue() if item.id not in taken)
                # At the very end come the records of other tabs, which may have been closed.
                waiting = chain(free, self._open.values())
                item = next((each for each in waiting if not self._is_answered(each)), None)
                if item is None:
                    return None
                self._open[tab] = item if "shown" in item.notes else self._with_suggestions(item)
            return self.record(self._open[tab].id)

    def record(self, item_id: str) -> Json:
        item, answered = self._find(item_id), [each.id for each in self._answered()]
        position = answered.index(item_id) if item_id in answered else len(answered)
        return {
            **_summary(item),
            **{name: item.notes.get(name) for name in ("source", "shown", "suggested")},
            "version": crc32(item.line),
            "words": list(zip(*piece_offsets(item.document), strict=True)),
            "number": position + 1,
            "previous": answered[position - 1] if position else None,
            "next": answered[position + 1] if position + 1 < len(answered) else None,
        }

    def answer(self, item_id: str, version: int, spans: list[Span], skip: bool = False) -> Json:
        """Saves an answer. `version` is that of the record as the page last saw it."""
        with self.project.lock:
            item = self._find_unchanged(item_id, version)
            for _, _, label in spans:
                if label not in self.project.settings.types:
                    raise UsageError(f"{quoted(label)} is not one of the project's types.")
            file = file_for(item.id) if item.file == SKIPPED else item.file
            last = max((each.notes["answer"] for each in self._answered()), default=0)
            document = with_spans(item.document, spans)
            notes = {"answer": last + 1, **item.notes}
            self.project.save(Item(item.id, document, SKIPPED if skip else file, notes))
            if self.learner:
                self.learner.count_answer()
            return self.record(item_id)

    def retract(self, item_id: str, version: int, tab: str) -> Json:
        """Undoes an answer, and gives the record back to the tab."""
        with self.project.lock:
            item = self._find_unchanged(item_id, version)
            notes = {name: value for name, value in item.notes.items() if name != "answer"}
            document = with_spans(item.document, notes.get("shown", ()))
            if self.learner:
                self.project.remove(item)
                self._open[tab] = Item(item.id, document, file_for(item.id), notes)
                self.learner.count_answer()
            else:
                self._open[tab] = Item(item.id, document, LABELS, notes)
                self.project.save(self._open[tab])
            return self.record(item_id)

    def history(self, count: int, search: str = "") -> list[Json]:
        """Returns the latest answers whose text contains `search`."""
        answers = enumerate(self._answered(), 1)
        found = [(n, i) for n, i in answers if search.casefold() in i.document.text.casefold()]
        return [{**_summary(item), "number": number} for number, item in found[::-1][:count]]

    def status(self) -> Json:
        project, learner, answered = self.project, self.learner, self._answered()
        files = Counter(item.file for item in answered)
        counts = Counter(e.label for each in project.documents(LABELS, TEST) for e in each.entities)
        return {
            "project": str(project.folder),
            "review": project.is_review,
            "types": [{"name": name, "count": counts[name]} for name in project.settings.types],
            "labelled": files[LABELS],
            "test": files[TEST],
            "skipped": files[SKIPPED],
            "corrections": sum(map(corrections, answered)),
            "total": learner.pool.size if learner else len(self._suspects()),
            "curve": project.settings.curve,
            "training": bool(learner and learner.is_training),
            "saved": (project.folder / MODEL).exists(),
            "error": learner and " ".join(learner.errors.values()),
        }

    def _queue(self) -> Iterable[Item]:
        return self.learner.queue() if self.learner else self._suspects()

    def _suspects(self) -> list[Item]:
        suspects = (item for item in self.project.items.values() if "rank" in item.notes)
        return sorted(suspects, key=lambda item: item.notes["rank"])

    def _answered(self) -> list[Item]:
        answered = (item for item in self.project.items.values() if "answer" in item.notes)
        return sorted(answered, key=lambda item: item.notes["answer"])

    def _is_answered(self, item: Item) -> bool:
        return "answer" in self.project.items.get(item.id, item).notes

    def _with_suggestions(self, item: Item) -> Item:
        assert self.learner
        shown = spans_of(self.learner.suggest(item).entities)
        notes = {"source": str(item.document.place or ""), "shown": shown}
        return Item(item.id, with_spans(item.document, shown), item.file, notes)

    def _find(self, item_id: str) -> Item:
        open_items = {item.id: item for item in list(self._open.values())}
        if item := self.project.items.get(item_id) or open_items.get(item_id):
            return item
        raise ConflictError("this record is no longer open.")

    def _find_unchanged(self, item_id: str, version: int) -> Item:
        self.project.refresh()
        item = self._find(item_id)
        if crc32(item.line) != version:
            raise ConflictError("this record has been changed in another tab or program.")
        return item


def corrections(item: Item) -> int:
    """Counts the entities that the labeller added, changed or deleted in a training record."""
    if item.file != LABELS or "shown" not in item.notes:
        return 0
    shown, given = set(map(tuple, item.notes["shown"])), set(spans_of(item.document.entities))
    added, removed = given - shown, shown - given
    # A removed entity that overlaps an added one was changed, which is one correction and not two.
    deleted = [old for old in removed if not any(s < old[1] and old[0] < e for s, e, _ in added)]
    return len(added) + len(deleted)


def _summary(item: Item) -> Json:
    return {
        "id": item.id,
        "text": item.document.text,
        "entities": spans_of(item.document.entities),
        "answered": "answer" in item.notes,
        "test": item.file == TEST,
        "skipped": item.file == SKIPPED,
    }
