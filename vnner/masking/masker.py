"""Hides entities behind numbered placeholders."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

from vnner.arguments import type_names
from vnner.files import guarded_output
from vnner.formats.documents.pieces import Replacement
from vnner.masking.escapes import OBJECT, JoinedPassages
from vnner.masking.finder import Detections, MentionFinder
from vnner.masking.key import PlaceholderKey, Unmasker, find_placeholders, parse_placeholder
from vnner.masking.passages import Extent, Mention, Passage, Rewriter
from vnner.masking.personal import IMPERSONAL_TYPES
from vnner.masking.plain_names import find_plain_names
from vnner.masking.pseudonyms import NAME_TYPES, Pseudonyms
from vnner.masking.repeats import Repeats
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

_Part = tuple[Passage, int, bool]  # A part of a passage, its offset, and whether it is the last.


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
        with self.using_key():
            return next(self.rewrite([Passage(text)]))

    def unmask(self, text: str) -> str:
        """Returns `text`, such as a language model's answer, with the hidden texts put back."""
        with self.using_key(save=False):
            return next(Unmasker(self._pseudonyms.key).rewrite([Passage(text)]))

    @contextmanager
    def using_key(self, save: bool = True) -> Iterator[None]:
        """Locks the key file, if there is one, and reads it again if another run has changed it.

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
            try:
                yield
            finally:  # Even after an error, some masked text may have been written.
                if save:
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
        found: list[Replacement] = []
        for section in _sections(passages, self._paragraphs):
            masked = self._mask_section([part for part, _, _ in section])
            for part, offset, is_last in section:
                found += [(a + offset, b + offset, new) for a, b, new in masked.get(part, ())]
                if is_last:
                    yield found
                    found = []

    def _mask_section(self, passages: list[Passage]) -> dict[Passage, list[Replacement]]:
        """Masks passages. All are read first, because a name may be clear only in a later one."""
        key = self._pseudonyms.key
        counts = Counter(passages)  # A text that recurs, such as a key or a sender, is masked once.
        batches = list(map_batches(self._find, batch_by_length(counts), self._threads))
        for batch, found in batches:
            existing = find_placeholders(batch.written_text, self._placeholder_labels)
            key.reserved.update(placeholder for _, _, placeholder in existing)
            for start, end, label, confident in _outside(found.spared, found.hidden):
                if confident and label in self.labels:
                    self._repeats.add(batch.text[start:end], label)

        places, names, may_group = [], [], []
        for batch, found in batches:
            for start, end, label, confident in self._choose(batch, found, self._repeats):
                if not (text := " ".join(_PIECE.findall(batch.text, start, end))):
                    continue
                places.append((batch, position := batch.position(start), start, end))
                # A wrong join would restore another text. So a doubtful span must look like a
                # given name, and a given name in its own column is not a short form.
                is_short_form = (confident or text.istitle()) and not batch.passages[position].label
                may_join = label in NAME_TYPES and (confident if " " in text else is_short_form)
                context = Name.at(batch.text, start, end, label)[2:] if may_join else ()
                names.append(Name(text, label, *context))
                may_group.append(may_join)

        masked = defaultdict[Passage, list[Replacement]](list)
        assigned = zip(places, names, self._pseudonyms.assign(names, may_group), strict=True)
        for (batch, position, start, end), name, placeholder in assigned:
            passage = batch.passages[position]
            key.counts[placeholder, name.text] += counts[passage]
            for piece in _PIECE.finditer(batch.text, start, end):
                masked[passage].append((*batch.as_written(position, *piece.span()), placeholder))
                placeholder = ""  # It is written once, or `unmask` would repeat the name.
        return masked

    def _find(self, passages: list[Passage]) -> list[tuple[JoinedPassages, Detections]]:
        batch = JoinedPassages(passages, self._placeholder_labels)
        return [(batch, self._finder.find(batch))]

    def _choose(self, batch: JoinedPassages, found: Detections, repeats: Repeats) -> list[Mention]:
        """Adds repeats and plain names to what was found, and returns sorted, disjoint mentions."""
        words = TextWords(batch.text)
        short = repeats.find_short(words, found.possible_names)
        # A heading or a column that stays, such as `Nam` beside `Nữ`, holds no given name.
        guesses = found.guesses + [
            m for m in short if m.label != "PER" or batch.passages[batch.position(m.start)].is_prose
        ]
        guesses += find_plain_names(words) if "PER" in self.labels else ()
        # A guess does not cut into the name of a street or a firm that is to stay.
        mentions = [*found.hidden, *repeats.find_long(words), *_outside(found.kept, guesses)]
        return _merge(_outside(found.spared, mentions))

    def _start_from(self, key: PlaceholderKey) -> None:
        self._pseudonyms, self._repeats = Pseudonyms(key), Repeats()
        for placeholder, text in key.texts.items():
            if (label := parse_placeholder(placeholder)[0]) in self.labels:
                self._repeats.add(text, label)


def _version(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _sections(passages: Iterable[Passage], paragraphs: bool) -> Iterator[list[_Part]]:
    """Groups passages into sections. A long passage is split into parts that fit a batch."""
    section, size = list[_Part](), 0
    for passage in passages:
        parts = [(0, passage.text)]
        if len(passage.text) > BATCH_CHARACTERS:
            parts = list(split_text(passage.text, BATCH_CHARACTERS, paragraphs))
        for offset, text in parts:
            part = passage if text is passage.text else passage._replace(text=text)
            section.append((part, offset, offset == parts[-1][0]))
            size += len(text)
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
