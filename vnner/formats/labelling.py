"""From a reader's entries to documents with the entities that the caller wants."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from vnner.document import Document, Entity
from vnner.errors import DataError
from vnner.formats.layers import Author, Entry, Layer, choose_layers
from vnner.formats.offsets import Claim, OffsetReader
from vnner.formats.options import Role
from vnner.formats.source import Source
from vnner.formats.tags import TagReader
from vnner.text.spans import outer_first, token_entities

# How much is read ahead, to see how a file writes its tags and counts its offsets.
_WINDOW = 1 << 16  # characters

_Read = tuple[Layer, Sequence[Claim]]
_Chosen = tuple[Document, list[_Read]]


class Labelling:
    """One file's pass. If it is `beside_predictions`, another pass reads one further layer."""

    def __init__(self, source: Source, role: Role, beside_predictions: bool = False) -> None:
        self._source, self._predicted = source, role is Role.PREDICTED
        # Faults in labels are told of where those are, which may be a second file.
        self._labels = source.companion or source
        self._offsets = OffsetReader(self._labels, scored=self._predicted)
        self._tags: TagReader | None = None
        self._named = len(source.options.tag_columns)
        self._read_elsewhere = int(beside_predictions)
        self.layers_taken: dict[str, None] = {}

    def __str__(self) -> str:
        form = f"{self._tags.scheme} tags" if self._tags else "spans"
        return f"{form} in {', '.join(self.layers_taken)}" if self.layers_taken else "no labels"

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
            for layer, claims in chosen[1]:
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
        chosen = choose_layers(layers, self._predicted, self._named)
        if not chosen and (self._predicted or options.unlabelled != "drop"):
            if self._predicted or not options.unlabelled or any(e.holds_labels for e in layers):
                raise DataError(_lack(layers, self._predicted))
            return document, []
        if not chosen or chosen[0].values is None:
            findings.leave_out("this record has no finished annotation", place)
            return None
        if len(layers) > len(chosen) + self._read_elsewhere and not self._predicted:
            for other in layers:
                if other not in chosen and other.holds_labels and other.author is not Author.NOBODY:
                    findings.note(_unread(other), place)
        read: list[_Read] = []
        for layer in chosen:
            self.layers_taken[layer.name], values = None, layer.values or ()
            if not layer.claims:
                if document.tokens is None:
                    document = replace(document, tokens=document.text.split())
                if (count := len(document.tokens or ())) != len(values):
                    cause = f"there are {count} tokens but {len(values)} tags in {layer.name}"
                    raise DataError(f"{cause}. Give one for each token.")
            read.append((layer, layer.claims(values, document) if layer.claims and values else ()))
        return document, read

    def _emptied(self, window: list[_Chosen]) -> list[Document]:
        if self._tags is None:
            layers = (layer for _, read in window for layer, _ in read)
            sample = [each.values for each in layers if each.values and not each.claims]
            self._tags = TagReader(sample, self._labels) if sample else None
        documents = [self._labelled(*chosen) for chosen in window]
        window.clear()
        self._offsets.check_fit()
        return documents

    def _labelled(self, document: Document, read: list[_Read]) -> Document:
        if len(read) == 1:
            entities = self._entities(document, *read[0])
        else:
            entities = outer_first(e for each in read for e in self._entities(document, *each))
        if len(read) == 1 and self._tags and not read[0][0].claims:
            return document.with_entities(entities, self._tags.cleaned(read[0][0].values or ()))
        return document.with_entities(entities) if entities else document

    def _entities(self, document: Document, layer: Layer, claims: Sequence[Claim]) -> list[Entity]:
        line, tags = document.place.line if document.place else 0, layer.values
        if claims:
            return self._offsets.entities(document.text, claims, layer.unit, line)
        if self._tags and tags and not layer.claims and tags.count("O") < len(tags):
            spans = self._tags.spans(tags, document.token_lines or [line] * len(tags))
            return token_entities(document, spans)
        return []


def _unread(layer: Layer) -> str:
    message = f"the labels in {layer.name} are not read as gold."
    if layer.author is Author.MODEL:
        return message
    return f"{message} If they are nested entities, name each layer, as in --tag-column 4,5."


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
