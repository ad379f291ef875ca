"""Hides entities behind numbered placeholders."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate, chain, tee
from pathlib import Path

from vnner.arguments import type_names
from vnner.files import guarded_output
from vnner.masking.batch import JoinedPassages
from vnner.masking.escapes import OBJECT
from vnner.masking.finder import Detections, MentionFinder
from vnner.masking.key import PlaceholderKey, parse_placeholder
from vnner.masking.passages import Extent, Mention, Passage, Replacement, Rewriter
from vnner.masking.personal import IMPERSONAL_TYPES
from vnner.masking.plain_names import find_plain_names
from vnner.masking.pseudonyms import Pseudonyms
from vnner.masking.repeats import Repeats
from vnner.masking.unmasker import Unmasker, find_placeholders
from vnner.masking.words import TextWords
from vnner.tagging.base_tagger import BaseTagger
from vnner.tagging.combination import Types
from vnner.tagging.parallel import map_batches
from vnner.text.layout import BATCH_CHARACTERS, batch_by_length
from vnner.text.sentences import split_text
from vnner.values.names import Name

# A file is read in sections of at most this size, which bounds memory. An entity that is found in
# one section is searched for in all of that section and in every later one.
_SECTION_CHARACTERS, _SECTION_PASSAGES = 2**22, 50_000
# Line breaks, tabs and markup stay, so a name that spans them is replaced in several pieces.
_STRUCTURE = rf"\x00-\x1f\x85\u2028\u2029{OBJECT}"
_PIECE = re.compile(rf"[^ {_STRUCTURE}]+(?: +[^ {_STRUCTURE}]+)*")


class Masker(Rewriter):
    """Masks texts and restores them. An entity keeps its placeholder from one call to the next.

    Use one masker for each chat or each set of documents, and from one thread at a time.

    Args:
        tagger: The models and rules that find entities, from `vnner.load`.
        types: The types to hide, by default all. `"personal"` stands for personal data.
        key: A CSV file that keeps the placeholders and their texts. An existing one is continued.
        paragraphs: Whether a sentence may continue after a single line break.
    """

    def __init__(
        self,
        tagger: BaseTagger,
        *,
        types: Types = None,
        key: str | Path | None = None,
        paragraphs: bool = False,
    ) -> None:
        self._finder = MentionFinder(tagger, types, paragraphs)
        self.labels, self.field_labels = self._finder.labels, self._finder.field_labels
        self._threads, self._paragraphs = tagger.threads, paragraphs
        self.named_labels = self.labels.intersection(() if types is None else type_names(types))
        self.has_rules = tagger.matcher is not None
        self._placeholder_labels = frozenset([*tagger.combination.known_labels(), "TEXT"])
        self._start_from(PlaceholderKey())
        self._key_path = None if key is None else Path(key)
        self._key_version: tuple[int, int] | None = None

    def mask(self, text: str) -> str:
        """Returns `text` with a placeholder such as `[PER_1]` for each likely entity."""
        with self.updating_key():
            return next(self.rewrite([Passage(text)]))

    def unmask(self, text: str) -> str:
        """Returns `text`, such as a language model's answer, with the hidden texts put back."""
        with self._locked_key():
            return next(Unmasker(self._pseudonyms.key).rewrite([Passage(text)]))

    @contextmanager
    def updating_key(self) -> Iterator[None]:
        """Locks the key file, if there is one, and saves it at the end."""
        with self._locked_key():
            try:
                yield
            finally:  # Even after an error, some masked text may have been written.
                if path := self._key_path:
                    self._pseudonyms.key.write(path)
                    self._key_version = _version(path)

    def mentions(self, passages: Iterable[Passage]) -> Iterator[list[Mention]]:
        for group in batch_by_length(passages):
            [(batch, found)] = self._find(group)
            mentions: list[list[Mention]] = [[] for _ in group]
            for start, end, label, confident in self._choose(batch, found, Repeats()):
                position = batch.position(start)
                extent = batch.as_written(position, start, end)
                mentions[position].append(Mention(*extent, label, confident))
            yield from mentions

    def replacements(self, passages: Iterable[Passage]) -> Iterator[list[Replacement]]:
        all_parts, to_read = tee(map(self._split, passages))
        sections = _sections(part for parts in to_read for _, part in parts)
        masked = chain.from_iterable(map(self._mask_section, sections))
        for parts in all_parts:
            yield [
                Replacement(offset + start, offset + end, placeholder)
                for offset, _ in parts
                for start, end, placeholder in next(masked)
            ]

    def _split(self, passage: Passage) -> list[tuple[int, Passage]]:
        """Splits a long passage into parts that fit a batch, and gives the offset of each."""
        if len(passage.text) <= BATCH_CHARACTERS:
            return [(0, passage)]
        parts = split_text(passage.text, BATCH_CHARACTERS, self._paragraphs)
        return [(offset, passage._replace(text=text)) for offset, text in parts]

    def _mask_section(self, passages: list[Passage]) -> list[list[tuple[int, int, str]]]:
        """Masks passages. All are read first, because a name may be clear only in a later one."""
        key = self._pseudonyms.key
        counts = Counter(passages)  # A text that recurs, such as a key or a sender, is masked once.
        batches = list(map_batches(self._find, batch_by_length(counts), self._threads))
        for batch, found in batches:
            existing = find_placeholders(batch.written_text, self._placeholder_labels)
            key.reserved.update(each.text for each in existing)
            for start, end, label, confident in _outside(found.spared, found.hidden):
                if confident and label in self.labels:
                    self._repeats.add(batch.text[start:end], label)

        places, names, may_group = [], [], []
        for batch, found in batches:
            for start, end, label, confident in self._choose(batch, found, self._repeats):
                if not (pieces := list(_PIECE.finditer(batch.text, start, end))):
                    continue
                passage = batch.passages[position := batch.position(start)]
                places.append((passage, [batch.as_written(position, *p.span()) for p in pieces]))
                text = " ".join([piece[0] for piece in pieces])
                names.append(Name(text, *Name.at(batch.text, start, end, label)[1:]))
                # A wrong join would restore another text. So a doubtful span must look like a
                # given name, and a given name in its own column is not a short form.
                is_short_form = (confident or text.istitle()) and not passage.label
                may_group.append(confident if " " in text else is_short_form)

        masked: dict[Passage, list[tuple[int, int, str]]] = {}
        placeholders = self._pseudonyms.assign(names, may_group)
        for (passage, extents), name, placeholder in zip(places, names, placeholders, strict=True):
            key.counts[placeholder, name.text] += counts[passage]
            for start, end in extents:
                masked.setdefault(passage, []).append((start, end, placeholder))
                placeholder = ""  # It is written once, or `unmask` would repeat the name.
        return [masked.get(passage, []) for passage in passages]

    def _find(self, passages: list[Passage]) -> list[tuple[JoinedPassages, Detections]]:
        batch = JoinedPassages(passages, self._placeholder_labels)
        return [(batch, self._finder.find(batch))]

    def _choose(self, batch: JoinedPassages, found: Detections, repeats: Repeats) -> list[Mention]:
        """Adds repeats and plain names to what was found, and returns sorted, disjoint mentions."""
        words = TextWords(batch.text)
        short = repeats.find_short(words, found.possible_names)
        # A heading or a column that stays, such as `Nam` beside `Nữ`, holds no given name.
        guesses = found.guesses + [
            m for m in short if m.label != "PER" or batch.passage_at(m.start).is_prose
        ]
        guesses += find_plain_names(words) if "PER" in self.labels else ()
        # A guess does not cut into the name of a street or a firm that is to stay.
        mentions = [*found.hidden, *repeats.find_long(words), *_outside(found.kept, guesses)]
        return _merge(_outside(found.spared, mentions))

    @contextmanager
    def _locked_key(self) -> Iterator[None]:
        """Locks the key file, and reads it again if another process has continued it.

        Without the lock, two processes could give one number to two people, and on Windows a
        reader would stop a writer from replacing the file.
        """
        if (path := self._key_path) is None:
            yield
            return
        from filelock import FileLock

        with guarded_output(path, ()):
            lock = FileLock(f"{path.resolve()}.lock").acquire()
        with lock:
            if (version := _version(path)) not in (None, self._key_version):
                self._start_from(PlaceholderKey.read(path))
                self._key_version = version
            yield

    def _start_from(self, key: PlaceholderKey) -> None:
        self._pseudonyms, self._repeats = Pseudonyms(key), Repeats()
        for placeholder, text in key.texts.items():
            if (label := parse_placeholder(placeholder)[0]) in self.labels:
                self._repeats.add(text, label)


def _version(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _sections(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    section, size = list[Passage](), 0
    for passage in passages:
        section.append(passage)
        size += len(passage.text)
        if size >= _SECTION_CHARACTERS or len(section) >= _SECTION_PASSAGES:
            yield section
            section, size = [], 0
    yield section


def _outside(extents: list[Extent], mentions: list[Mention]) -> list[Mention]:
    """Returns the mentions that do not lie wholly inside any of `extents`."""
    if not extents:
        return mentions
    starts, ends = zip((-1, -1), *sorted(extents), strict=True)
    reach = list(accumulate(ends, max))
    return [each for each in mentions if each.end > reach[bisect_right(starts, each.start) - 1]]


def _merge(mentions: list[Mention]) -> list[Mention]:
    """Joins mentions that overlap. The first confident one gives its type to the whole."""
    merged: list[Mention] = []
    for new in sorted(mentions, key=lambda m: (m.start, -m.end, m.label in IMPERSONAL_TYPES)):
        if not merged or new.start >= (last := merged[-1]).end:
            merged.append(new)
        elif new.end > last.end or new.confident > last.confident:
            *_, label, confident = new if new.confident > last.confident else last
            merged[-1] = Mention(last.start, max(new.end, last.end), label, confident)
    return merged
