"""Stores a labelling project. Each change replaces a whole file, so none is half-written."""

import json
import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from vnner.document import Document
from vnner.errors import DataError, Place, UsageError, quoted
from vnner.files import atomic_bytes
from vnner.formats import ReadOptions, read
from vnner.labelling.items import FILES, NOTES, SKIPPED, Item, text_id

FORMAT = 1
SETTINGS, PREDICTIONS, MODEL = "project.json", "predictions.json", "model"
# Readers take `O` and names such as `B-LOC` for tags, and --types is split at commas.
_TYPE_NAME = re.compile(r"(?!O$|[BI][-_])[^,]{1,60}", re.IGNORECASE)


@dataclass(frozen=True)
class Settings:
    """Holds the content of `project.json`."""

    format: int
    reviewed_corpus: str | None = None  # The digest of the corpus, if this project is a review.
    types: list[str] = field(default_factory=list)
    trained_on: str | None = None  # The digest of the labels that `model/` has learned.
    curve: list[dict[str, Any]] = field(default_factory=list)  # The test scores of each model.


class Project:
    """Holds an open project. Changes replace `items` or `settings`, so readers need no lock."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder, self.settings = folder, settings
        self.lock = threading.RLock()
        self.items: dict[str, Item] = {}
        self._contents: dict[str, bytes] = {}  # Each file, as it was last read or written.
        self.update_settings()
        for name in FILES:
            (folder / name).touch()
        self.refresh()

    def documents(self, *files: str) -> list[Document]:
        return [item.document for item in self.items.values() if item.file in files]

    def refresh(self) -> None:
        """Reads the records again if another program has changed their files."""
        contents = {name: (self.folder / name).read_bytes() for name in FILES}
        if contents == self._contents:
            return
        items: dict[str, Item] = {}
        for name in (name for name in FILES if contents[name]):
            for document in read(self.folder / name, options=ReadOptions(unlabelled="keep")):
                notes = (document.record and document.record.fields.get(NOTES)) or {}
                if not self.settings.reviewed_corpus:
                    notes.setdefault("answer", 0)  # The user may have added this record.
                if (key := text_id(document.text)) in items:
                    if name == SKIPPED:  # It was being labelled when the process was killed.
                        continue
                    key += f"-{len(items)}"
                items[key] = Item(key, document, name, notes)
        self.items, self._contents = items, contents
        self.add_types(e.label for each in self.documents(*FILES) for e in each.entities)

    def save(self, items: dict[str, Item]) -> None:
        """Makes `items` the project's records. They are on disk when this returns."""
        for name in FILES:
            content = b"".join(item.line for item in items.values() if item.file == name)
            if content != self._contents[name]:
                self._write(name, content)
                self._contents[name] = content
        self.items = items

    def update_settings(self, **changes: Any) -> None:
        with self.lock:
            settings = replace(self.settings, **changes)
            self._write(SETTINGS, json.dumps(asdict(settings), indent=2).encode() + b"\n")
            self.settings = settings

    def add_types(self, names: Iterable[str]) -> None:
        with self.lock:
            self.update_settings(types=list(dict.fromkeys([*self.settings.types, *names])))

    def add_new_type(self, name: str) -> None:
        """Adds a type that the user has typed, unless it would be misread."""
        if not (name.isprintable() and _TYPE_NAME.fullmatch(name)):
            raise UsageError(f"{quoted(name)} cannot be a type. Give a short name such as BRAND.")
        for known in self.settings.types:
            if known != name and known.casefold() == name.casefold():
                raise UsageError(f"the type {quoted(name)} is {quoted(known)} here. Use that.")
        self.add_types([name])

    def _write(self, name: str, content: bytes) -> None:
        with atomic_bytes(self.folder / name) as out:
            out.write(content)
            out.flush()
            os.fsync(out.fileno())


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
        if (folder / SETTINGS).exists():
            settings = _read_settings(folder / SETTINGS)
            is_usable = settings.reviewed_corpus == reviewed_corpus
        else:
            settings = Settings(FORMAT, reviewed_corpus)
            # Labels that are in the folder already are a head start, but not for a review.
            replaced = (MODEL, PREDICTIONS, *(FILES if reviewed_corpus else ()))
            is_usable = not any((folder / name).exists() for name in replaced)
        if not is_usable:
            raise UsageError("this holds other work. Give -o another folder.", Place(str(folder)))
        yield Project(folder, settings)


def _read_settings(path: Path) -> Settings:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise DataError("this is from a later vnner. Upgrade vnner.", Place(str(path)))
        return Settings(**stored)
    except (ValueError, KeyError, TypeError):
        message = "these are not a project's settings. Repair them, or give -o another folder."
        raise DataError(message, Place(str(path))) from None
