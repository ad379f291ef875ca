"""Tags as people write them. A variant is read as meant or refused, and never makes a new type."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise

from vnner.errors import quoted
from vnner.formats.source import Source
from vnner.text.normal import INVISIBLE, normalised

PLACEHOLDERS = frozenset(("_", "-", "*", "?", "--"))
_VISIBLE_ONLY = str.maketrans("", "", INVISIBLE)
_PREFIXED = re.compile(r"([BIESLUM])[-_–](\w.*)", re.IGNORECASE | re.DOTALL)
_SUFFIXED = re.compile(r"(\w\w.*)-([BIES])")
_BARE = re.compile(r"(?![Oo0]+$|[Oo]-)[^\W\d_][\w.-]+")
_SECOND_TAG = re.compile(r"[\s|/,](O|[BI]-\S+)(\s|,|$)")
# What a slip of the keyboard leaves in a type: O, another prefix, a stray sign, a second tag.
_GARBLED = re.compile(rf"^(O$|[BI]-)|[,;.\"']$|[\x00-\x1f]|{_SECOND_TAG.pattern}")
_OPENING, _CLOSING = frozenset("BSU"), frozenset("ELSU")
# Under --strict, fewer spans than this without a B are mistakes in BIO, and no sign of IO.
_FEWEST_UNOPENED = 20

# A span of tokens as conlleval finds it: first, stop, type, and whether it is opened and closed.
_Chunk = tuple[int, int, str, bool, bool]


@lru_cache(1 << 12)
def clean_label(label: str) -> str:
    return normalised("NFKC", " ".join(label.translate(_VISIBLE_ONLY).split()))


@lru_cache(1 << 12)
def split_tag(tag: str) -> tuple[str, str] | None:
    """The prefix and the type, if `tag` has both."""
    if match := _PREFIXED.fullmatch(tag):
        return match[1].upper(), clean_label(match[2])
    if match := _SUFFIXED.fullmatch(tag):
        return match[2], clean_label(match[1])
    return None


@lru_cache(1 << 12)
def is_tag(cell: str) -> bool:
    """Whether this is plainly a tag. B-52 and LOC may or may not be."""
    parts = split_tag(cell)
    return parts[1][0].isalpha() and not _SECOND_TAG.search(cell) if parts else cell == "O"


def _chunks(tags: Iterable[tuple[int, tuple[str, str] | None]]) -> Iterator[_Chunk]:
    first = stop = -1
    label, opened, closed = "", False, False
    for index, parts in tags:
        if parts:
            prefix, own = parts
            if index != stop or own != label or closed or prefix in _OPENING:
                if label:
                    yield first, stop, label, opened, closed
                first, label, opened = index, own, prefix in _OPENING
            stop, closed = index + 1, prefix in _CLOSING
    if label:
        yield first, stop, label, opened, closed


class TagReader:
    """Reads a file's tags in the way that `sample`, its first sentences, is written."""

    def __init__(self, sample: Sequence[Sequence[str]], source: Source) -> None:
        self._source = source
        self._numbered = {str(number): tag for number, tag in enumerate(source.options.labels)}
        self._known: dict[str, tuple[str, str]] = {}
        if self._numbered:
            sample = [[self._numbered.get(tag, tag) for tag in tags] for tags in sample]
        counts = Counter(chain.from_iterable(sample))
        written = [tag for tag in counts if split_tag(tag) or _BARE.fullmatch(tag)]
        prefixes = {parts[0] for tag in written if (parts := split_tag(tag))}
        # Whether tags are types alone, such as LOC, and whether _ is the way of writing O.
        unprefixed = bool(written) and not split_tag(written[0]) and prefixes.isdisjoint("BI")
        self._bare = unprefixed and (written[0].isupper() or not counts.keys().isdisjoint("O0_"))
        self._outside = {"O", "o", "0", *(PLACEHOLDERS if written and "O" not in counts else ())}
        self._spellings: dict[str, str] = {}
        for tag in sorted(written, key=lambda tag: (tag[0].islower(), -counts[tag])):
            if parts := ("I", clean_label(tag)) if self._bare else split_tag(tag):
                self._spellings.setdefault(parts[1].casefold(), parts[1])
        self._capitals = self._bare and written[0].isupper()
        self.scheme = "IO" if self._bare else self._scheme(sample, prefixes)

    def _scheme(self, sample: Sequence[Sequence[str]], prefixes: set[str]) -> str:
        """By the prefixes in use. It decides which spans are ill-formed, never where one lies."""
        for own, scheme in (("M", "BMES"), ("LU", "BILOU"), ("S", "BIOES")):
            if not prefixes.isdisjoint(own):
                return scheme
        if "E" in prefixes:
            return "BIOES" if "B" in prefixes else "IOE"
        pairs = (pairwise([None, *map(split_tag, tags)]) for tags in sample)
        firsts = (b[0] for a, b in chain.from_iterable(pairs) if b and not (a and a[1] == b[1]))
        openings = list(islice(firsts, _FEWEST_UNOPENED))
        # IOB1 has B only where an entity follows another of its type.
        if "B" in openings or (self._source.options.strict and len(openings) < _FEWEST_UNOPENED):
            return "BIO"
        return "IOB1" if "B" in prefixes else "IO" if openings else "BIO"

    def spans(self, tags: Sequence[str], lines: Sequence[int]) -> list[tuple[int, int, str]]:
        """`lines` has the line number of each tag."""
        known, strict, spans = self._known.get, self._source.options.strict, []
        needs_end = self.scheme in ("BIOES", "BILOU", "BMES")
        needs_start = needs_end or self.scheme == "BIO"
        inside = [(i, known(t) or self._parse(t, lines[i])) for i, t in enumerate(tags) if t != "O"]
        for first, stop, label, opened, closed in _chunks(inside):
            if (needs_start and not opened) or (needs_end and not closed):
                outcome = "are no entity" if strict else "are read as conlleval reads them"
                message = f"these tags are not well-formed {self.scheme}, and {outcome}."
                self._source.note(message, lines[first])
                if strict:
                    continue
            spans.append((first, stop, label))
        return spans

    def cleaned(self, tags: Sequence[str]) -> list[str]:
        parts = (self._known.get(t) or (t != "O" and self._parse(t, 0)) for t in tags)
        return [
            f"{p[0].translate(str.maketrans('ULM', 'SEI'))}-{p[1]}" if p else "O" for p in parts
        ]

    def _parse(self, written: str, line: int) -> tuple[str, str] | None:
        """The prefix and type of a tag, or None for one outside any entity."""
        tag = self._numbered.get(written, written).strip()
        if tag in self._outside:
            return None
        parts = split_tag(tag)
        if self._bare and not (parts and parts[1].casefold() in self._spellings):
            # Among types in capitals, any other word is more likely a token whose tag is missing.
            label = clean_label(tag)
            capitals = self._spellings.get(label.casefold(), label).isupper()
            parts = ("I", label) if _BARE.fullmatch(label) and capitals >= self._capitals else parts
        if parts is None or _GARBLED.search(parts[1]):
            self._source.fault(self._complaint(tag), line)
            return None
        prefix, label = parts
        usual = self._spellings.setdefault(label.casefold(), label)
        if usual == label:
            self._known[written] = parts
        else:
            self._source.note(f"the type {quoted(label)} is read as {quoted(usual)}.", line)
        return prefix, usual

    def _complaint(self, tag: str) -> str:
        if not tag or tag in PLACEHOLDERS:
            return (
                "the tag is missing. Give each token one, such as O; put `# ` before other lines."
            )
        if tag.lstrip("-").isdigit() and self._numbered:
            return f"tag {quoted(tag)} is not among the {len(self._numbered)} given in --labels."
        if tag.isdigit():
            return "the tags are numbers. Give their names in order: --labels O,B-PER,I-PER,..."
        return (
            f"{quoted(tag)} is not a tag. Write O, or a prefix and a type as in B-LOC. If the tags "
            "are elsewhere, give --tag-column; if a row is a whole sentence, also --text-field."
        )
