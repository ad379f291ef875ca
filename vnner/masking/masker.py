"""Hiding entities behind numbered placeholders, where a miss is a leak."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, tee
from operator import is_not
from typing import NamedTuple

from vnner.masking.escapes import Escapes, as_written
from vnner.masking.mentions import Joined, Mentions
from vnner.masking.passages import Mention, Passage, Replacement, replaced
from vnner.masking.placeholders import Placeholders
from vnner.masking.repeats import Repeats
from vnner.text.layout import BATCH_CHARACTERS

# Gives the mentions of each passage, lazily. Those with the label `O` are to be spared.
Find = Callable[[Iterable[Passage]], Iterator[list[Mention]]]

_Documents = tuple[Sequence[Passage], Joined, Mentions]  # as written, as read, and what was found


class _Read(NamedTuple):
    written: Passage
    plain: Passage  # the same object, unless it has escapes
    mentions: list[Mention]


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
            yield from self._settled(*documents)

    def _plain(self, passage: Passage) -> Passage:
        text = self._escapes.plain(passage.text)
        return passage if text == passage.text else passage._replace(text=text)

    def _settled(
        self, written: Sequence[Passage], plain: Joined, found: Mentions
    ) -> Iterator[list[Replacement]]:
        repeats = Repeats(plain, found.unspared())
        mentions = found.followed_by(repeats.mentions).unspared()
        escaped = list(map(is_not, written, plain.parts))
        taken = (
            (passage.document, placeholder)
            for passage in compress(written, escaped)
            for placeholder in self._escapes.placeholder.findall(passage.text)
        )
        hidden = Placeholders(repeats.name_of, taken)(plain, mentions)
        for passage, is_escaped, replacements in zip(written, escaped, hidden, strict=True):
            if replacements and is_escaped:
                replacements = as_written(replacements, self._escapes.matches(passage.text))
            yield replacements


def _whole_documents(passages: Iterable[_Read]) -> Iterator[_Documents]:
    """Short documents are settled together, and no document is parted."""
    group: list[_Read] = []
    size = 0
    for each in passages:
        if size >= BATCH_CHARACTERS and each.plain.document != group[-1].plain.document:
            yield _drained(group)
            size = 0
        group.append(each)
        size += len(each.plain.text) + 8
    if group:
        yield _drained(group)


def _drained(group: list[_Read]) -> _Documents:
    """Empties `group`, whose mentions take far more memory than their arrays do."""
    written, plain, mentions = zip(*group, strict=True)
    group.clear()
    joined = Joined(plain)
    return written, joined, Mentions.of(mentions, joined.edges[:-1])
