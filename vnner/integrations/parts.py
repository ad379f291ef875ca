"""Manages the output folder of a run on workers, so that a rerun can finish it."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from vnner.errors import DataError, Place
from vnner.files import atomic_text
from vnner.formats import Findings

# The manifest is hidden, so that `cat DIR/*` gives the parts alone.
MANIFEST = ".vnner.json"
_REMEDY = "Give -o a new or empty folder."


@dataclass(frozen=True)
class Folder:
    """Holds the output of a run: a part for each shard, and a manifest of their inputs."""

    path: Path
    # A fingerprint of each thing that the output depends on, by what a message calls it.
    manifest: Mapping[str, str]
    parts: int
    extension: str

    def part(self, number: int) -> Path:
        """Returns a part's path. All names have one width, so they sort in the input's order."""
        return self.path / f"part-{number:0{max(5, len(str(self.parts)))}}{self.extension}"

    def missing(self) -> list[int]:
        """Returns the parts still to write. It fails if the folder holds any other files."""
        if self.path.exists() and not self.path.is_dir():
            raise self._error(f"this is a file, and workers write a folder. {_REMEDY}")
        entries = self.path.iterdir() if self.path.exists() else ()
        present = {entry.name for entry in entries if not entry.name.startswith(".")}
        stored = self._stored()
        changed = [key for key, value in self.manifest.items() if stored.get(key) != value]
        if present and stored and changed:
            raise self._error(f"the {changed[0]} changed since this was written. {_REMEDY}")
        names = [self.part(number).name for number in range(self.parts)]
        if foreign := present.difference(names if stored else ()):
            raise self._error(f"this holds {min(foreign)}, which is not from this run. {_REMEDY}")
        return [n for n, name in enumerate(names) if name not in present or self._mark(n).exists()]

    def claim(self) -> None:
        with _durable(self.path / MANIFEST) as out:
            out.write(json.dumps(self.manifest, indent=2) + "\n")

    @contextmanager
    def writing(self, number: int, findings: Findings) -> Iterator[TextIO]:
        """Opens a part. It appears whole or not at all, and only if this run owns the folder."""
        self._check_claim()
        with _durable(self.part(number)) as out:
            yield out
            self._check_claim()
            if findings.unreadable:
                self._mark(number).touch()
        if not findings.unreadable:
            self._mark(number).unlink(missing_ok=True)

    def _mark(self, number: int) -> Path:
        """Returns the file that marks a part with unreadable inputs, which a rerun must report."""
        return self.path / f".incomplete-{number}"

    def remove_scratch(self) -> None:
        """Removes what killed workers have left half written."""
        for entry in self.path.glob(".part-*.tmp"):
            shutil.rmtree(entry, ignore_errors=True)

    def _check_claim(self) -> None:
        if self._stored() != self.manifest:
            raise self._error(
                "a worker cannot see this folder, or another run has taken it. "
                "Put the output on storage that every worker has at this path."
            )

    def _stored(self) -> dict[str, str]:
        try:
            return dict(json.loads((self.path / MANIFEST).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}

    def _error(self, message: str) -> DataError:
        return DataError(message, Place(str(self.path)))


@contextmanager
def _durable(path: Path) -> Iterator[TextIO]:
    """Opens a file whose content reaches the disk before its name, as a rerun will trust it."""
    with atomic_text(path) as out:
        yield out
        out.flush()
        os.fsync(out.fileno())
