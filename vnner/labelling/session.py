"""Implements the labelling page's requests, independently of HTTP."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any
from zlib import crc32

from vnner.checking.result import Suspect
from vnner.document import Document
from vnner.errors import UsageError, VnnerError
from vnner.labelling.items import (
    LABELS,
    SKIPPED,
    TEST,
    Identity,
    Item,
    folded,
    spans_of,
    with_spans,
)
from vnner.labelling.learner import Learner
from vnner.labelling.pool import file_for
from vnner.labelling.project import Project
from vnner.text.spans import piece_offsets

Json = dict[str, Any]


class ConflictError(VnnerError):
    """The record has changed since the page showed it, so saving would lose another answer."""


class Session:
    """Hands records to browser tabs and saves their answers. A review has no learner."""

    def __init__(self, project: Project, learner: Learner | None, next_command: str = "") -> None:
        self.project, self.learner, self._next_command = project, learner, next_command
        self._open: dict[str, Item] = {}  # The unanswered records that tabs have, by their ids.
        self._tabs: dict[str, str] = {}  # The tab that last got each record.

    def next_record(self, tab: str) -> Json | None:
        """Returns the tab's latest open record, or else the best one that no other tab has."""
        with self.project.lock:
            queue = self.learner.queue() if self.learner else self._sorted_by("rank")
            own = (item for item in reversed(self._open.values()) if self._tabs[item.id] == tab)
            free = (item for item in queue if item.id not in self._open)
            # At the very end come the records of other tabs, which may have been closed.
            for item in chain(own, free, self._open.values()):
                if "answer" not in self.project.items.get(item.id, item).notes:
                    if self.learner and "shown" not in item.notes:
                        item = self.learner.with_suggestions(item)
                    self._open[item.id], self._tabs[item.id] = item, tab
                    return self.record(item.id)
            return None

    def record(self, item_id: str) -> Json:
        return _view(self._find(item_id), [item.id for item in self._sorted_by("answer")])

    def history(self, count: int, search: str = "") -> list[Json]:
        """Returns the latest answers whose text contains `search`."""
        answered = self._sorted_by("answer")
        found = [
            item for item in answered if not search or folded(search) in folded(item.document.text)
        ]
        ids = [item.id for item in answered]
        return [_view(item, ids) for item in found[::-1][:count]]

    def answer(self, item_id: str, version: int, spans: list[Identity], skip: bool = False) -> Json:
        """Saves an answer. `version` is that of the record as the page last saw it."""
        with self.project.lock:
            item = self._find_unchanged(item_id, version)
            if any(label not in self.project.settings.types for _, _, label in spans):
                raise UsageError("this answer has a type that the project lacks.")
            file = SKIPPED if skip else file_for(item_id) if item.file == SKIPPED else item.file
            last = max((each.notes["answer"] for each in self._sorted_by("answer")), default=0)
            notes = {"answer": last + 1, **item.notes}
            answered = Item(item_id, with_spans(item.document, spans), file, notes)
            saved = self._save(self.project.items | {item_id: answered}, item_id)
            self._open.pop(item_id, None)
            return saved

    def retract(self, item_id: str, version: int, tab: str) -> Json:
        """Undoes an answer, and gives the record back to the tab."""
        with self.project.lock:
            item = self._find_unchanged(item_id, version)
            notes = {name: value for name, value in item.notes.items() if name != "answer"}
            document = with_spans(item.document, notes.get("shown", ()))
            file = file_for(item_id) if self.learner else LABELS
            self._open[item_id], self._tabs[item_id] = Item(item_id, document, file, notes), tab
            items = self.project.items | {item_id: self._open[item_id]}
            if self.learner:  # A review keeps the whole corpus, answered or not.
                del items[item_id]
            return self._save(items, item_id)

    def status(self) -> Json:
        project, answered = self.project, self._sorted_by("answer")
        files = Counter(item.file for item in answered)
        counts = Counter(e.label for each in project.documents(LABELS, TEST) for e in each.entities)
        return {
            "project": str(project.folder),
            "command": self._next_command,
            "review": self.learner is None,
            "types": [{"name": name, "count": counts[name]} for name in project.settings.types],
            "labelled": files[LABELS],
            "test": files[TEST],
            "skipped": files[SKIPPED],
            "corrections": sum(map(corrections, answered)),
            "curve": project.settings.curve,
        } | (self.learner.status() if self.learner else {"total": len(self._sorted_by("rank"))})

    def _save(self, items: dict[str, Item], changed_id: str) -> Json:
        self.project.save(items)
        if self.learner:
            self.learner.count_answer()
        return self.record(changed_id)

    def _sorted_by(self, note: str) -> list[Item]:
        """Returns the items that have this note: the answered ones, or the ranked suspects."""
        items = (item for item in self.project.items.values() if note in item.notes)
        return sorted(items, key=lambda item: item.notes[note])

    def _find(self, item_id: str) -> Item:
        if item := self.project.items.get(item_id) or self._open.get(item_id):
            return item
        raise ConflictError("this record is no longer open.")

    def _find_unchanged(self, item_id: str, version: int) -> Item:
        self.project.refresh()
        if crc32((item := self._find(item_id)).line) != version:
            raise ConflictError("this record has been changed in another tab or program.")
        return item


def start_review(project: Project, corpus: list[Document], suspects: Sequence[Suspect]) -> None:
    """Copies the whole corpus into the project, with notes on the suspect records."""
    items = [Item(str(index), document) for index, document in enumerate(corpus)]
    for rank, suspect in enumerate(suspects, 1):
        shown, suggested = spans_of(suspect.document.entities), spans_of(suspect.suggested)
        source = str(suspect.document.place)
        notes = {"rank": rank, "source": source, "shown": shown, "suggested": suggested}
        items[suspect.index].notes.update(notes)
    project.save({item.id: item for item in items})
    project.add_types(entity.label for document in corpus for entity in document.entities)


def corrections(item: Item) -> int:
    """Counts the entities that were added, changed or deleted in a suggestion or a review."""
    if item.file != LABELS or not (item.notes.get("shown") or "rank" in item.notes):
        return 0
    shown, given = set(map(tuple, item.notes["shown"])), set(spans_of(item.document.entities))
    added, removed = given - shown, shown - given
    # A removed entity that overlaps an added one was changed, which is one correction and not two.
    deleted = [old for old in removed if not any(s < old[1] and old[0] < e for s, e, _ in added)]
    return len(added) + len(deleted)


def _view(item: Item, answered_ids: list[str]) -> Json:
    position = answered_ids.index(item.id) if item.id in answered_ids else len(answered_ids)
    return {
        **item.notes,
        "id": item.id,
        "version": crc32(item.line),
        "text": item.document.text,
        "entities": spans_of(item.document.entities),
        "words": list(zip(*piece_offsets(item.document), strict=True)),
        "answered": "answer" in item.notes,
        "test": item.file == TEST,
        "skipped": item.file == SKIPPED,
        "number": position + 1,
        "previous": answered_ids[position - 1] if position else None,
        "next": answered_ids[position + 1] if position + 1 < len(answered_ids) else None,
    }
