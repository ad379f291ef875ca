"""All that may be an entity in the passages that masking reads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from vnner.document import Document
from vnner.masking.passages import Mention, Passage, in_batches
from vnner.model.rules import FORBIDDEN
from vnner.tagging.finder import Finder
from vnner.tagging.overlaps import Spans
from vnner.tagging.parallel import map_batches
from vnner.text.layout import Layout

_Key = tuple[str, str]  # a passage's lead and its text
_WORD = re.compile(r"[^\W_]+(?:_+[^\W_]+)*")


class Candidates:
    """No find gives way to another here, so mentions may overlap."""

    def __init__(self, finder: Finder, labels: Sequence[str], paragraphs: bool, threads: int):
        self._finder, self._labels, self._threads = finder, labels, threads
        self._document = partial(Document, paragraphs=paragraphs)

    def __call__(self, passages: Iterable[Passage]) -> Iterator[list[Mention]]:
        """The mentions of each passage, lazily and in order."""
        batches = in_batches(passages, lambda passage: passage.text)
        return map_batches(self._find, batches, self._threads)

    def _find(self, passages: list[Passage]) -> list[list[Mention]]:
        """What stands in many records, as a key or a sender does, is read once."""
        # Rules get no lead, which `^` in a pattern would not expect.
        matched: dict[_Key, list[Mention]] = {("", each.text): [] for each in passages}
        if self._finder.has_rules:
            layout, wanted, spared = self._finder.matches(self._documents(matched))
            self._add(matched, layout, wanted, self._labels, sure=True)
            self._add(
                matched, layout, spared._replace(types=0 * spared.types), [FORBIDDEN], sure=True
            )
        guessed: dict[_Key, list[Mention]] = {
            (each.lead, each.text): [] for each in passages if not each.is_code
        }
        if guessed:
            layout, sure, doubtful = self._finder.guesses(self._documents(guessed))
            self._add(guessed, layout, sure, self._labels, sure=True)
            self._add(guessed, layout, doubtful, self._labels, sure=False)
            guessed |= {key: _widened(key[1], own) for key, own in guessed.items() if "_" in key[1]}
        return [
            matched["", text] + ([] if is_code else guessed[lead, text])
            for text, _, lead, is_code in passages
        ]

    def _documents(self, keys: Iterable[_Key]) -> list[Document]:
        return [self._document(lead + text) for lead, text in keys]

    @staticmethod
    def _add(
        found: dict[_Key, list[Mention]],
        layout: Layout,
        spans: Spans,
        labels: Sequence[str],
        sure: bool,
    ) -> None:
        """Gives each text its spans, less what lies in its lead."""
        lists = list(found.values())
        owners = layout.document_starts.searchsorted(spans.starts, "right") - 1
        offsets = (layout.document_starts[:-1] + [len(lead) for lead, _ in found])[owners]
        rows = np.stack(
            [owners, (spans.starts - offsets).clip(0), spans.ends - offsets, spans.types]
        )
        for owner, start, end, number in rows.T[spans.ends > offsets].tolist():
            lists[owner].append(Mention(start, end, labels[number], sure))


def _widened(text: str, mentions: list[Mention]) -> list[Mention]:
    """Over all that underscores join, or `be_heo@vidu.example` could keep its first part."""
    joined = (word.span() for word in _WORD.finditer(text) if "_" in word[0])
    around = {inner: (start, end) for start, end in joined for inner in range(start + 1, end)}
    return [
        Mention(around.get(start, (start, end))[0], around.get(end, (start, end))[1], label, sure)
        for start, end, label, sure in mentions
    ]
