"""Hiding entities behind numbered placeholders, where a miss is a leak."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from typing import NamedTuple

from vnner.masking.escapes import Escapes, as_written
from vnner.masking.mentions import Joined, Mentions
from vnner.masking.passages import Mention, Passage, Replacement, replaced
from vnner.masking.placeholders import Placeholders
from vnner.masking.repeats import Repeats
from vnner.text.layout import BATCH_CHARACTERS

# Gives the mentions of each passage, lazily. Those with the label `O` are to be spared.
Find = Callable[[Iterable[Passage]], Iterator[list[Mention]]]


class _Read(NamedTuple):
    written: Passage
    plain: Passage  # the same object, unless it has escapes
    mentions: list[Mention]


class _Batch(NamedTuple):
    written: Sequence[Passage]
    plain: Joined
    found: Mentions

    @classmethod
    def of(cls, passages: list[_Read]) -> "_Batch":
        written, plain, mentions = zip(*passages, strict=True)
        joined = Joined(plain)
        return cls(written, joined, Mentions.of(mentions, joined.edges[:-1]))


class Masker:
    """Reads all of a document before it hides anything: a name may be plain only at its end."""

    def __init__(self, find: Find, labels: Sequence[str]) -> None:
        """`labels` are those whose placeholders are left alone where a text already has them."""
        self._find, self._escapes = find, Escapes(labels)

    def __call__(self, passages: Iterable[Passage]) -> Iterator[str]:
        """The text of each passage, masked: lazily and in order."""
        passages, to_read = tee(passages)
        return map(replaced, (each.text for each in passages), self.replacements(to_read))

    def replacements(self, passages: Iterable[Passage]) -> Iterator[list[Replacement]]:
        """For each passage, what to hide in it: in order, and lying apart."""
        written, to_unescape = tee(passages)
        plain, to_search = tee(map(self._plain, to_unescape))
        for documents in _whole_documents(map(_Read, written, plain, self._find(to_search))):
            yield from self._settled(documents)

    def _plain(self, passage: Passage) -> Passage:
        text = self._escapes.plain(passage.text)
        return passage if text == passage.text else passage._replace(text=text)

    def _settled(self, batches: list[_Batch]) -> Iterator[list[Replacement]]:
        if not any(len(batch.found.starts) for batch in batches):
            yield from ([] for batch in batches for _ in batch.written)
            return
        repeats = Repeats([(plain, found.unspared()) for _, plain, found in batches])
        taken = (
            (written.document, placeholder)
            for batch in batches
            for written, plain in zip(batch.written, batch.plain.parts, strict=True)
            if written is not plain
            for placeholder in self._escapes.placeholder.findall(written.text)
        )
        placeholders = Placeholders(repeats.name_of, taken)
        for batch, again in zip(batches, repeats.find(), strict=True):
            hidden = placeholders(batch.plain, batch.found.followed_by(again).unspared())
            for written, plain, own in zip(batch.written, batch.plain.parts, hidden, strict=True):
                is_escaped = own and written is not plain
                yield as_written(own, self._escapes.matches(written.text)) if is_escaped else own


def _whole_documents(passages: Iterable[_Read]) -> Iterator[list[_Batch]]:
    """Short documents are settled together, and no document is parted."""
    batches, batch, size = list[_Batch](), list[_Read](), 0
    for each in passages:
        is_full = size >= BATCH_CHARACTERS
        may_part = (is_full or batches) and each.plain.document != batch[-1].plain.document
        if is_full or may_part:
            batches.append(_Batch.of(batch))
            batch, size = [], 0
        if may_part:
            yield batches
            batches = []
        batch.append(each)
        size += len(each.plain.text) + 8
    if batch:
        yield [*batches, _Batch.of(batch)]
