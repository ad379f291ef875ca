"""From a reader's entries to documents with the entities that the caller wants."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from vnner.document import Document
from vnner.errors import DataError
from vnner.formats.layers import Author, Entry, Layer, as_given, choose
from vnner.formats.offsets import Claim, OffsetReader
from vnner.formats.options import Role
from vnner.formats.source import Source
from vnner.formats.tags import TagReader
from vnner.text.spans import token_entities

# How much is read ahead, to see how a file writes its tags and counts its offsets.
_WINDOW = 1 << 16  # characters

_Chosen = tuple[Document, Layer, Sequence[Claim]]


class Labelling:
    """One file's pass."""

    def __init__(self, source: Source, role: Role) -> None:
        self._source, self._predicted = source, role is Role.PREDICTED
        # Faults in labels are told of where those are, which may be a second file.
        self._labels = source.companion or source
        self._offsets = OffsetReader(self._labels, scored=self._predicted)
        self._tags: TagReader | None = None
        self.layers_taken: dict[str, None] = {}

    def __str__(self) -> str:
        kind = f"{self._tags.scheme} tags" if self._tags else "spans"
        return f"{kind} in {', '.join(self.layers_taken)}" if self.layers_taken else "no labels"

    def documents(self, entries: Iterable[Entry]) -> Iterator[Document]:
        """Records wait in a window at the start, and after one that could be read in two ways."""
        window: list[_Chosen] = []
        room = _WINDOW
        for document, layers in entries:
            if document.block and not document.tokens:
                continue  # comments and blank lines
            try:
                chosen = self._choose(document, layers())
            except DataError as error:
                self._source.findings.fault(DataError(error.message, error.place or document.place))
                continue
            if chosen is None:
                continue
            _, layer, claims = chosen
            unsure = claims and layer.unit and self._offsets.observe(document.text, claims)
            if room <= 0 and (unsure or not (layer.claims or self._tags)):
                room = _WINDOW
            if room <= 0:
                yield self._labelled(*chosen)
                continue
            window.append(chosen)
            if (room := room - len(document.text) - 16) <= 0:
                yield from self._emptied(window)
        yield from self._emptied(window)

    def _choose(self, document: Document, layers: Sequence[Layer]) -> _Chosen | None:
        options, findings, place = self._source.options, self._source.findings, document.place
        assert place
        layer = choose(layers, self._predicted, options.tag_column is not None)
        if layer is None and (self._predicted or options.unlabelled != "drop"):
            if self._predicted or not options.unlabelled or any(e.holds_labels for e in layers):
                raise DataError(_lack(layers, self._predicted))
            return document, Layer("", (), claims=as_given), ()
        if layer is None or (values := layer.values) is None:
            findings.leave_out("this record has no finished annotation", place)
            return None
        self.layers_taken[layer.name] = None
        if len(layers) > 1 and not self._predicted:
            for other in layers:
                if other is not layer and other.holds_labels and other.author is not Author.NOBODY:
                    findings.note(f"the labels in {other.name} are not read as gold.", place)
        if layer.claims:
            return document, layer, layer.claims(values, document) if values else ()
        if document.tokens is None:
            document = replace(document, tokens=document.text.split())
        if (count := len(document.tokens or ())) != len(values):
            cause = f"there are {count} tokens but {len(values)} tags in {layer.name}"
            raise DataError(f"{cause}. Give one for each token.")
        return document, layer, ()

    def _emptied(self, window: list[_Chosen]) -> list[Document]:
        if self._tags is None:
            sample = [each.values for _, each, _ in window if each.values and not each.claims]
            self._tags = TagReader(sample, self._labels) if sample else None
        documents = [self._labelled(*chosen) for chosen in window]
        window.clear()
        self._offsets.check_fit()
        return documents

    def _labelled(self, document: Document, layer: Layer, claims: Sequence[Claim]) -> Document:
        line, tags = document.place.line if document.place else 0, layer.values
        if claims:
            entities = self._offsets.entities(document.text, claims, layer.unit, line)
        elif self._tags and tags and not layer.claims and tags.count("O") < len(tags):
            spans = self._tags.spans(tags, document.token_lines or [line] * len(tags))
            entities = token_entities(document, spans)
        else:
            return document
        return document.with_entities(entities)


def _lack(layers: Sequence[Layer], predicted: bool) -> str:
    if predicted:
        return "this record has no predictions. Give a file that `vnner predict` wrote."
    if names := [layer.name for layer in layers if layer.author is Author.MODEL]:
        return (
            f"this record has only a model's predictions, in {names[0]}. To take them for gold, "
            "name them with --tag-column; `convert` takes them with --predicted."
        )
    return (
        "this record has no list of labels such as `label`, `entities` or `ner_tags`. Name the "
        "key or column with --tag-column, or give `--unlabelled drop` to leave such records out "
        "or `--unlabelled keep` if they hold no entities."
    )
