"""Tags as people write them. A variant is read as meant or refused, and never makes a new type."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from vnner.formats.findings import quoted
from vnner.formats.options import Role
from vnner.formats.schemes import chunks, scheme_of
from vnner.formats.source import Source
from vnner.text.normal import INVISIBLE
from vnner.text.spans import Span

PLACEHOLDERS = frozenset(("_", "-", "*", "?", "--"))
_OUTSIDE = frozenset("Oo0")
_VISIBLE_ONLY = str.maketrans("", "", INVISIBLE)
_PREFIXED = re.compile(r"([BIESLUM])([-_–])(\w.*)", re.IGNORECASE | re.DOTALL)
_SUFFIXED = re.compile(r"(\w\w.*)-([BIES])")
_BARE = re.compile(r"(?![Oo0]+$|[Oo]-)[^\W\d_][\w.-]+")
# What a slip of the keyboard leaves after the prefix: B-O, B-B-LOC, a stray comma, a second tag.
_GARBLED = re.compile(r"^(O$|[BI]-)|[,;.\"']$|\s(O|[BI]-\S+)$")
# Fewer predicted spans without a B are mistakes in BIO, and not a sign of IO or IOB1.
_EVIDENCE_IN_PREDICTIONS = 20


def clean_label(label: str) -> str:
    return unicodedata.normalize("NFC", " ".join(label.translate(_VISIBLE_ONLY).split()))


def split_tag(tag: str) -> tuple[str, str] | None:
    """The prefix and the type, if `tag` has both."""
    if match := _PREFIXED.fullmatch(tag):
        return match[1].upper(), clean_label(match[3])
    if match := _SUFFIXED.fullmatch(tag):
        return match[2], clean_label(match[1])
    return None


def is_bare_type(tag: str) -> bool:
    return bool(_BARE.fullmatch(tag))


@dataclass(frozen=True)
class TagStyle:
    """How a file writes its tags, as far as its start shows."""

    scheme: str = "BIO"
    # The types, each in its most common spelling.
    types: tuple[str, ...] = ()
    # Whether tags are types alone, such as LOC.
    bare: bool = False
    # Whether a placeholder such as _ is the file's way of writing O.
    placeholders: bool = False

    @classmethod
    def of(cls, sample: Sequence[str], source: Source) -> "TagStyle":
        numbered = _numbered(source)
        sample = [numbered.get(tag, tag) for tag in sample]
        counts = Counter(sample)
        parts = {tag: split for tag in counts if (split := split_tag(tag))}
        bare = [tag for tag in counts if tag not in parts and is_bare_type(tag)]
        is_bare = sum(counts[tag] for tag in bare) > sum(counts[tag] for tag in parts)
        if is_bare:
            parts = {tag: ("I", clean_label(tag)) for tag in bare}
        types: dict[str, str] = {}
        for tag in sorted(parts, key=lambda tag: (tag[0].islower(), -counts[tag])):
            types.setdefault(parts[tag][1].casefold(), parts[tag][1])
        tags = [
            (index, parts[tag][0], parts[tag][1].casefold())
            for index, tag in enumerate(sample)
            if tag in parts
        ]
        evidence = _EVIDENCE_IN_PREDICTIONS if source.role is Role.PREDICTED else 1
        scheme = "IO" if is_bare else scheme_of(tags, evidence)
        return cls(scheme, tuple(types.values()), is_bare, bool(parts) and "O" not in counts)


class TagReader:
    def __init__(self, style: TagStyle, source: Source) -> None:
        self._style, self._source = style, source
        self._numbered = _numbered(source)
        self._spellings = {label.casefold(): label for label in style.types}
        self._known: dict[str, tuple[str, str]] = {}

    def spans(self, tags: Sequence[str], lines: Sequence[int]) -> list[Span]:
        """`lines` has the line number of each tag."""
        inside = []
        for index, tag in enumerate(tags):
            if tag != "O" and (parts := self._known.get(tag) or self._parse(tag, lines[index])):
                inside.append((index, *parts))
        spans = []
        scheme, strict = self._style.scheme, self._source.options.strict
        for chunk in chunks(inside):
            fits = chunk.fits(scheme)
            if fits or not strict:
                spans.append(chunk.span)
            if not fits:
                outcome = "are no entity" if strict else "are read as conlleval reads them"
                message = f"these tags are not well-formed {scheme}, and {outcome}."
                self._source.note(message, lines[chunk.span.first])
        return spans

    def _parse(self, written: str, line: int) -> tuple[str, str] | None:
        """The prefix and type of a tag, or None for one outside any entity."""
        tag = self._numbered.get(written, written).strip()
        if tag in _OUTSIDE or (self._style.placeholders and tag in PLACEHOLDERS):
            return None
        parts = self._split(tag)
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

    def _split(self, tag: str) -> tuple[str, str] | None:
        parts = split_tag(tag)
        if not self._style.bare:
            return parts
        label = clean_label(tag)
        if parts and parts[1].casefold() in self._spellings:
            return parts
        # Among types in capitals, any other word is more likely a token whose tag is missing.
        usual = self._spellings.get(label.casefold(), label)
        plausible = usual.isupper() or not self._style.types[0].isupper()
        return ("I", label) if plausible and is_bare_type(label) else parts

    def _complaint(self, tag: str) -> str:
        if not tag or tag in PLACEHOLDERS:
            return "the tag is missing. Give each token a tag, O if it is in no entity."
        if tag.lstrip("-").isdigit() and self._numbered:
            return f"tag {quoted(tag)} is not among the {len(self._numbered)} given in --labels."
        if tag.isdigit():
            return "the tags are numbers. Give their names in order: --labels O,B-PER,I-PER,..."
        return (
            f"{quoted(tag)} is not a tag. Write O, or a prefix and a type as in B-LOC; "
            "if the tags are elsewhere, give --tag-column."
        )


def _numbered(source: Source) -> dict[str, str]:
    return {str(number): tag for number, tag in enumerate(source.options.labels)}


def refuse_tags_as_input(
    extras: Sequence[tuple[str, int]], tag: int | None, source: Source
) -> None:
    """A model that is shown the gold tags scores perfectly and learns nothing."""
    for name, index in extras:
        if index == tag and source.role is Role.GOLD:
            raise source.error(
                f"column {name} holds the tags, so it cannot be a further input. "
                "--column is for one such as POS, and --tag-column for the tags."
            )
