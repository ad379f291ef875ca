"""A labelling project on disk. Each change replaces a whole file, so none is ever half-written."""

import hashlib
import json
import os
import re
import shutil
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from vnner.checking.result import Suspect
from vnner.document import Document, Entity
from vnner.errors import DataError, Place, UsageError, quoted
from vnner.files import atomic_bytes
from vnner.formats import ReadOptions, read
from vnner.formats.records.fields import dumps
from vnner.text.spans import outer_first

FORMAT = 1
SETTINGS, PREDICTIONS, MODEL = "project.json", "predictions.json", "model"
LABELS, TEST, SKIPPED = FILES = "labels.jsonl", "test.jsonl", "skipped.jsonl"
NOTES = "labelling"  # The field of each record that holds `Item.notes`.

Span = tuple[int, int, str]  # The start and the end in code points, and the type.

_READ_OPTIONS = ReadOptions("jsonl", unlabelled="keep")
# Readers take `O` and names such as `B-LOC` for tags, and --types is split at commas.
_TYPE_NAME = re.compile(r"(?!O$|[BI][-_])[^,\s]+( [^,\s]+)*", re.IGNORECASE)


@dataclass(frozen=True)
class Item:
    """A record in a project, or one that is waiting for an answer.

    `notes` may hold: `source`, its file and line; `shown`, the spans that the page first showed;
    `answer`, its number among the answers; and in a review, `rank` and the `suggested` spans.
    """

    id: str
    document: Document
    file: str = LABELS
    notes: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def line(self) -> bytes:
        return dumps({**self.document.to_dict(), NOTES: self.notes}).encode() + b"\n"


@dataclass(frozen=True)
class Settings:
    """The content of `project.json`."""

    format: int = FORMAT
    reviewed_corpus: str | None = None  # The digest of the corpus, if this project is a review.
    types: list[str] = field(default_factory=list)
    trained_on: str | None = None  # The digest of the labels that `model/` has learned.
    curve: list[dict[str, Any]] = field(default_factory=list)  # The test scores of each model.


class Project:
    """An open project. A change replaces `items` or `settings`, so reading them needs no lock."""

    def __init__(self, folder: Path, reviewed_corpus: str | None) -> None:
        self.folder = folder
        self.lock = threading.RLock()
        self.items: dict[str, Item] = {}
        self._file_versions: list[tuple[int, int]] = []
        self.settings = self._read_settings() or self._create(reviewed_corpus)
        if self.settings.reviewed_corpus != reviewed_corpus:
            job = "a review of other files" if self.is_review else "not a review"
            raise UsageError(f"this project is {job}. Give -o another folder.", Place(str(folder)))
        for name in FILES:
            if not (folder / name).exists():
                self._write(name, b"")
        self.refresh()

    @property
    def is_review(self) -> bool:
        return self.settings.reviewed_corpus is not None

    def documents(self, *files: str) -> list[Document]:
        return [item.document for item in self.items.values() if item.file in files]

    def refresh(self) -> None:
        """Reads the records again if another program has changed their files."""
        with self.lock:
            if (versions := self._current_versions()) != self._file_versions:
                self.items = {item.id: item for item in self._read_items()}
                self._file_versions = versions
                self.add_types(e.label for d in self.documents(LABELS, TEST) for e in d.entities)

    def save(self, *items: Item) -> None:
        """Adds the items, or replaces those with the same ids."""
        with self.lock:
            # The new file is written before the old one, so that a crash cannot lose a record.
            files = [item.file for item in items]
            files += [self.items[item.id].file for item in items if item.id in self.items]
            self._commit(self.items | {item.id: item for item in items}, files)

    def remove(self, item: Item) -> None:
        with self.lock:
            self._commit({k: v for k, v in self.items.items() if k != item.id}, [item.file])

    def start_review(self, corpus: list[Document], suspects: list[Suspect]) -> None:
        """Copies the whole corpus into the project, with notes on the suspect records."""
        notes = {
            suspect.index: {
                "rank": rank,
                "source": str(suspect.document.place),
                "shown": spans_of(suspect.document.entities),
                "suggested": spans_of(suspect.suggested),
            }
            for rank, suspect in enumerate(suspects, 1)
        }
        ids = UniqueIds()
        self.add_types(entity.label for document in corpus for entity in document.entities)
        self.save(
            *(Item(ids.new_id(d.text), d, LABELS, notes.get(n, {})) for n, d in enumerate(corpus))
        )

    def update_settings(self, **changes: Any) -> None:
        with self.lock:
            settings = replace(self.settings, **changes)
            self._write(SETTINGS, json.dumps(asdict(settings), indent=2).encode() + b"\n")
            self.settings = settings

    def add_types(self, names: Iterable[str]) -> None:
        with self.lock:
            types = list(dict.fromkeys([*self.settings.types, *names]))
            if types != self.settings.types:
                self.update_settings(types=types)

    def add_new_type(self, name: str) -> None:
        """Adds a type that the user has typed, unless it would be misread."""
        if len(name) > 60 or not name.isprintable() or not _TYPE_NAME.fullmatch(name):
            raise UsageError(f"{quoted(name)} cannot be a type. Give a short name such as BRAND.")
        for known in self.settings.types:
            if known != name and known.casefold() == name.casefold():
                raise UsageError(f"the type {quoted(name)} is {quoted(known)} here. Spell it so.")
        self.add_types([name])

    def _create(self, reviewed_corpus: str | None) -> Settings:
        # Labels that are already in the folder are a head start, but a review would replace them.
        for name in (MODEL, PREDICTIONS, *(FILES if reviewed_corpus else ())):
            if (self.folder / name).exists():
                message = "a new project would replace this. Give -o another folder."
                raise UsageError(message, Place(str(self.folder / name)))
        self.settings = Settings()
        self.update_settings(reviewed_corpus=reviewed_corpus)
        return self.settings

    def _read_settings(self) -> Settings | None:
        path = self.folder / SETTINGS
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                raise DataError("this is from a later vnner. Upgrade vnner.", Place(str(path)))
            return Settings(**stored)
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError):
            message = "these are not a project's settings. Repair them, or give -o another folder."
            raise DataError(message, Place(str(path))) from None

    def _read_items(self) -> Iterator[Item]:
        ids = UniqueIds()
        for name in FILES:
            path = self.folder / name
            for document in read(path, "gold", _READ_OPTIONS) if path.stat().st_size else ():
                notes = document.record.fields.get(NOTES) if document.record else None
                notes = notes if isinstance(notes, dict) else {}
                if not self.is_review:  # A record that the user added counts as an early answer.
                    notes.setdefault("answer", 0)
                # A crash while a skipped record was being labelled leaves it in two files.
                if name != SKIPPED or text_id(document.text) not in ids:
                    yield Item(ids.new_id(document.text), document, name, notes)

    def _commit(self, items: dict[str, Item], files: list[str]) -> None:
        for name in dict.fromkeys(files):
            self._write(name, b"".join(item.line for item in items.values() if item.file == name))
        self.items, self._file_versions = items, self._current_versions()

    def _write(self, name: str, content: bytes) -> None:
        with atomic_bytes(self.folder / name) as out:
            out.write(content)
            out.flush()
            os.fsync(out.fileno())

    def _current_versions(self) -> list[tuple[int, int]]:
        statuses = [(self.folder / name).stat() for name in FILES]
        return [(status.st_mtime_ns, status.st_size) for status in statuses]


@contextmanager
def open_project(folder: Path, reviewed_corpus: str | None = None) -> Iterator[Project]:
    """Opens or creates a project, and keeps other processes out of it meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        # The operating system releases this lock however the process ends.
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        message = "another `vnner label` has this project open. Use its page, or stop it first."
        raise DataError(message, Place(str(folder))) from None
    with lock:
        for name in (SETTINGS, PREDICTIONS, MODEL, *FILES):
            for draft in folder.glob(f".{name}.*.tmp"):  # A killed process left these behind.
                shutil.rmtree(draft, ignore_errors=True)
        yield Project(folder, reviewed_corpus)


def text_id(text: str) -> str:
    """Returns a hash of the text that ignores letter case, spacing and the Unicode form."""
    words = unicodedata.normalize("NFC", text).casefold().split()
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:16]


class UniqueIds(Counter[str]):
    """Gives each record its `text_id`, with a number added if the text is a repeat."""

    def new_id(self, text: str) -> str:
        key = text_id(text)
        self[key] += 1
        return key if self[key] == 1 else f"{key}-{self[key]}"


def spans_of(entities: Iterable[Entity]) -> list[Span]:
    return [entity.identity for entity in entities]


def with_spans(document: Document, spans: Iterable[Span]) -> Document:
    entities = (Entity(start, end, label, document.text[start:end]) for start, end, label in spans)
    return document.with_entities(outer_first(entities))


def digest(documents: Iterable[Document]) -> str:
    """Returns a hash of the documents' texts and entities."""
    content = [(each.text, spans_of(each.entities)) for each in documents]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
