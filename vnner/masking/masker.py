"""Hiding entities behind numbered placeholders, where a miss is a leak."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import NamedTuple

from vnner.document import Document
from vnner.errors import UsageError
from vnner.masking.escapes import Escapes, as_written
from vnner.masking.mentions import Joined, Mentions
from vnner.masking.passages import Mention, Passage, Replacement, Rewriter
from vnner.masking.placeholders import Placeholders
from vnner.masking.repeats import Repeats
from vnner.tagging.tagger import BaseTagger
from vnner.text.layout import BATCH_CHARACTERS, batch_by_length, starts_when_joined

_IMPERSONAL = ("ORG", "LOC", "DATE", "TIME", "MONEY", "URL", "DOC")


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


class Masker(Rewriter):
    """Reads all of a document before it hides anything: a name may be plain only at its end."""

    def __init__(self, tagger: BaseTagger, *, paragraphs: bool = False) -> None:
        for name in tagger.columns:
            raise UsageError(f"the model needs the extra column {name}. Train it without --column.")
        self._tagger, self._paragraphs = tagger, paragraphs
        self._escapes = Escapes(tagger.combination.known_labels())

    __call__ = Rewriter.rewrite

    def mask(self, text: str) -> str:
        return next(self.rewrite([Passage(text)]))

    def mentions(self, passages: Iterable[Passage]) -> Iterator[list[Mention]]:
        labels = self._tagger.labels
        bonuses = {label: 1.5 if label in _IMPERSONAL else 4.5 for label in labels}
        for batch in batch_by_length(passages):
            documents = [Document(each.text, paragraphs=self._paragraphs) for each in batch]
            prefixes = [
                None
                if each.label or not each.is_prose
                else f"{each.heading}: " * (0 < len(each.heading) <= 60 >= len(each.text))
                for each in batch
            ]
            spans = self._tagger.candidates(documents, prefixes, bonuses)
            edges = starts_when_joined(each.text for each in batch)
            found = [[Mention(0, len(p.text), p.label)] if p.label else [] for p in batch]
            for start, end, number, score in zip(*(f.tolist() for f in spans[:4]), strict=True):
                offset = int(edges[owner := edges.searchsorted(start, "right") - 1])
                label = labels[number] if number >= 0 else "O"
                found[owner].append(Mention(start - offset, end - offset, label, score > 0))
            yield from found

    def replacements(self, passages: Iterable[Passage]) -> Iterator[list[Replacement]]:
        """For each passage, what to hide in it: in order, and lying apart."""
        written, to_unescape = tee(passages)
        plain, to_search = tee(map(self._plain, to_unescape))
        for documents in _whole_documents(map(_Read, written, plain, self.mentions(to_search))):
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
            (0, placeholder)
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
        may_part = False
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
