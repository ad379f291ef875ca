"""Reads tags such as `B-LOC`. A misspelt tag is read as meant or refused, never as a new type."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise

from vnner.errors import quoted
from vnner.formats.source import Source
from vnner.text.normal import INVISIBLE, normalised

PLACEHOLDERS = frozenset(("_", "-", "*", "?", "--"))
_VISIBLE_ONLY = str.maketrans("", "", INVISIBLE)
_PREFIXED = re.compile(r"([BIESLUM])[-_–](\w.*)", re.IGNORECASE | re.DOTALL)
_SUFFIXED = re.compile(r"(\w\w.*)-([BIES])")
_BARE_TYPE = re.compile(r"(?![Oo0]+$|[Oo]-)[^\W\d_][\w.-]+")
_SECOND_TAG = re.compile(r"[\s|/,](O|[BI]-\S+)(\s|,|$)")
# A typing error may leave O, another prefix, a stray sign or a second tag in a type.
_GARBLED = re.compile(rf"^(O$|[BI]-)|[,;.\"']$|[\x00-\x1f]|{_SECOND_TAG.pattern}")
_AS_BIOES = {"U": "S", "L": "E", "M": "I"}
# Under --strict, fewer entities than this without a B are mistakes in BIO, and no sign of IO.
_FEWEST_FOR_IO = 20


@lru_cache(1 << 12)
def clean_label(label: str) -> str:
    return normalised("NFKC", " ".join(label.translate(_VISIBLE_ONLY).split()))


@lru_cache(1 << 12)
def split_tag(tag: str) -> tuple[str, str] | None:
    """Returns the prefix and the type, if `tag` has both."""
    if match := _PREFIXED.fullmatch(tag):
        return match[1].upper(), clean_label(match[2])
    if match := _SUFFIXED.fullmatch(tag):
        return match[2], clean_label(match[1])
    return None


@lru_cache(1 << 12)
def is_tag(cell: str) -> bool:
    """Says whether this is clearly a tag. `B-52` and `LOC` are not clearly tags."""
    parts = split_tag(cell)
    return parts[1][0].isalpha() and not _SECOND_TAG.search(cell) if parts else cell == "O"


class TagReader:
    """Reads a file's tags in the scheme and spelling of `sample`, its first sentences."""

    def __init__(self, sample: Sequence[Sequence[str]], source: Source) -> None:
        self._source = source
        self._names = {str(number): tag for number, tag in enumerate(source.options.labels)}
        # Each tag as it is written, with its standard spelling.
        self._standard = {"O": "O"}
        if self._names:
            sample = [[self._names.get(tag, tag) for tag in tags] for tags in sample]
        counts = Counter(chain.from_iterable(sample))
        prefixes = {parts[0] for tag in counts if (parts := split_tag(tag))}
        # Types may stand alone, as in `Huế LOC`. Any other word is a token whose tag is missing.
        self._bare_types: set[str] = set()
        if prefixes.isdisjoint("BIES") and not counts.keys().isdisjoint("O0_"):
            words = list(filter(_BARE_TYPE.fullmatch, counts))
            types = list(filter(str.isupper, words)) or filter(str.isascii, words)
            self._bare_types = set(map(str.casefold, types))
        entity_tags = list(filter(self._split, counts))
        has_placeholder_for_o = entity_tags and "O" not in counts
        self._outside = {"O", "o", "0", *(PLACEHOLDERS if has_placeholder_for_o else ())}
        self._spellings: dict[str, str] = {}
        for tag in sorted(entity_tags, key=lambda tag: (tag[0].islower(), -counts[tag])):
            _, label = self._split(tag) or ("", tag)
            self._spellings.setdefault(label.casefold(), label)
        is_strict = source.options.strict
        self.scheme = "IO" if self._bare_types else _scheme(sample, prefixes, is_strict)

    def read(
        self, tags: Sequence[str], lines: Sequence[int]
    ) -> tuple[list[str], list[tuple[int, int, str]]]:
        """Returns the tags in standard spelling, and their spans. `lines` has each tag's line."""
        try:
            standard = [self._standard[tag] for tag in tags]
        except KeyError:
            pairs = zip(tags, lines, strict=True)
            standard = [self._standard.get(tag) or self._parse(tag, line) for tag, line in pairs]
        needs_end = self.scheme in ("BIOES", "BILOU", "BMES")
        needs_start = needs_end or self.scheme == "BIO"
        spans, is_strict = [], self._source.options.strict
        for first, stop, label in _chunks(standard):
            lacks_start = needs_start and standard[first][0] not in "BS"
            if lacks_start or (needs_end and standard[stop - 1][0] not in "ES"):
                outcome = "are dropped" if is_strict else "are read as conlleval reads them"
                message = f"these tags are not well-formed {self.scheme}, and {outcome}."
                self._source.note(message, lines[first])
                if is_strict:
                    continue
            spans.append((first, stop, label))
        return standard, spans

    def _split(self, tag: str) -> tuple[str, str] | None:
        is_new_type = self._bare_types and tag.isupper() and _BARE_TYPE.fullmatch(tag)
        is_bare = is_new_type or tag.casefold() in self._bare_types
        return split_tag(tag) or (("I", clean_label(tag)) if is_bare else None)

    def _parse(self, written: str, line: int) -> str:
        tag = self._names.get(written, written).strip()
        if tag in self._outside:
            return self._standard.setdefault(written, "O")
        parts = self._split(tag)
        if parts is None or _GARBLED.search(parts[1]):
            self._source.fault(self._complaint(tag), line)
            return "O"
        prefix, label = parts
        usual = self._spellings.setdefault(label.casefold(), label)
        standard = f"{_AS_BIOES.get(prefix, prefix)}-{usual}"
        if usual == label:
            self._standard[written] = standard
        else:
            self._source.note(f"the type {quoted(label)} is read as {quoted(usual)}.", line)
        return standard

    def _complaint(self, tag: str) -> str:
        if not tag or tag in PLACEHOLDERS:
            return "the tag is missing. Give each token one, such as O; start other lines with #."
        if tag.lstrip("-").isdigit() and self._names:
            return f"tag {quoted(tag)} is not among the {len(self._names)} given in --labels."
        if tag.isdigit():
            return "the tags are numbers. Give their names in order: --labels O,B-PER,I-PER,..."
        return (
            f"{quoted(tag)} is not a tag. Write O, or a prefix and a type as in B-LOC. If the tags "
            "are elsewhere, give --tag-column; if a row is a whole sentence, also --text-field."
        )


def _scheme(sample: Sequence[Sequence[str]], prefixes: set[str], is_strict: bool) -> str:
    """Infers the tag scheme. It decides which spans are ill-formed, but not where they lie."""
    for own_prefixes, scheme in (("M", "BMES"), ("LU", "BILOU"), ("S", "BIOES")):
        if not prefixes.isdisjoint(own_prefixes):
            return scheme
    if "E" in prefixes:
        return "BIOES" if "B" in prefixes else "IOE"
    pairs = chain.from_iterable(pairwise([None, *map(split_tag, tags)]) for tags in sample)
    first_prefixes = (b[0] for a, b in pairs if b and not (a and a[1] == b[1]))
    openings = list(islice(first_prefixes, _FEWEST_FOR_IO))
    # IOB1 has B only where an entity follows another of its type.
    if "B" in openings or not openings or (is_strict and len(openings) < _FEWEST_FOR_IO):
        return "BIO"
    return "IOB1" if "B" in prefixes else "IO"


def _chunks(tags: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """Yields the spans that conlleval finds in BIOES tags: first token, stop and type."""
    first, stop, label = 0, 0, ""
    for index in [index for index, tag in enumerate(tags) if tag != "O"]:
        tag = tags[index]
        if index != stop or tag[0] in "BS" or tag[2:] != label or tags[index - 1][0] in "ES":
            if label:
                yield first, stop, label
            first, label = index, tag[2:]
        stop = index + 1
    if label:
        yield first, stop, label
