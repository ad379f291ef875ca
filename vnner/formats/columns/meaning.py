"""Which column holds the tokens, which the sentence's number, and which hold tags."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from vnner.formats.columns.cells import is_syllable
from vnner.formats.layers import Author
from vnner.formats.source import Source
from vnner.formats.tags import PLACEHOLDERS, is_tag, split_tag

TOKEN_HEADING = re.compile(r"(word|token|form|tu|tu ?ngu|am ?tiet|syllable|text)s?")
TAG_HEADING = re.compile(r"(ner?|bio|iob2?|entity|gold|predicted)? ?(tag|label|nhan|ner?|)s?")
SENTENCE_HEADING = re.compile(r"(sentence|sent|cau) ?(id|idx|no|number|#|)")
# Syntactic chunks and word boundaries are written like entities.
CHUNKS = frozenset(re.findall(r"\w+", "NP VP PP AP QP RP ADJP ADVP SBAR PRT CONJP INTJ LST UCP W"))
_BLANKS = frozenset(("", "0", "o", *PLACEHOLDERS))
_UNIVERSAL_POS = frozenset(["NOUN", "PROPN", "VERB", "ADJ", "PUNCT"])

Columns = Sequence[Sequence[str]]


def is_bare_type(value: str) -> bool:
    return value.isupper() and len(value) > 2 and value not in _UNIVERSAL_POS


def holds_tags(values: Sequence[str]) -> bool:
    """Two tags in a row near its start show it, so a broken line does not hide the column."""
    filled = [value for value in values if value not in _BLANKS]
    if "O" in filled and all(map(is_bare_type, set(filled) - {"O"})):
        return True
    start = filled[:10] if filled[1:] else filled * 2
    return any(is_tag(one) and is_tag(next_one) for one, next_one in pairwise(start))


def token_column(columns: Columns, names: Sequence[str]) -> int:
    """The one so headed, or else the first that is not tags, numbers or ids such as `1-2`."""
    headed = [index for index, name in enumerate(names) if TOKEN_HEADING.fullmatch(name)]
    others = [index for index, values in enumerate(columns) if not holds_tags(values)]
    no_numbers = [i for i in others if not all(not v or v.isdecimal() for v in columns[i])]
    no_ids = [i for i in others if not _are_ids(columns[i])]
    words = [i for i in no_ids[:1] if any(map(is_syllable, columns[i]))]
    return [*headed, *words, *no_numbers, *others, 0][0]


def sentence_column(columns: Columns, names: Sequence[str], token: int) -> int | None:
    """The one so headed, or else ids that stand in runs and never come back, as a token's do."""
    for index, name in enumerate(names):
        if index != token and SENTENCE_HEADING.fullmatch(name):
            return index
    for index in reversed(range(token)):
        runs = [value for value, _ in groupby(filter(None, columns[index]))]
        if runs and _are_ids(runs) and len(runs) == len(set(runs)) < len(columns[index]):
            return index
    return None


def _are_ids(values: Sequence[str]) -> bool:
    return all(not value or (re.search(r"\d", value) and not is_tag(value)) for value in values)


def tag_columns(columns: Columns, names: Sequence[str], token: int) -> dict[int, Author]:
    found = [i for i, values in enumerate(columns) if i != token and holds_tags(values)]
    if found:
        after_pos = found[0] > token + 1
        return dict(zip(found, tag_authors([columns[i] for i in found], after_pos), strict=True))
    # Numbers, types alone or slips: reading them says what is wrong, if anything is.
    headed = [i for i, name in enumerate(names) if name and TAG_HEADING.fullmatch(name)]
    last = set(columns[-1]) if token < len(columns) - 1 else set()
    if any(map(is_tag, last)) or (last and all(v.isdecimal() or is_bare_type(v) for v in last)):
        headed.append(len(columns) - 1)
    return dict.fromkeys(headed[:1], Author.UNKNOWN)


def types_in(tags: Sequence[str]) -> set[str]:
    named = set(tags) - _BLANKS - {"O"}
    return {(split_tag(tag) or ("", tag))[1] for tag in named}


def tag_authors(columns: Columns, after_pos: bool) -> list[Author]:
    """Columns of chunks, or of nothing but O, may stand before the entities."""
    types = [types_in(column) for column in columns]
    authors = [Author.UNKNOWN] * len(columns)
    for index, own in enumerate(types):
        later = set().union(*types[index + 1 :])
        # Predictions share their types with the gold, whatever those are called.
        alike = later & own or (own and later & CHUNKS)
        chunks = "NP" in own and ((after_pos and not index) or (later and len(own & CHUNKS) > 1))
        if not alike and (chunks or (types[index + 1 :] and not own)):
            authors[index] = Author.NOBODY
            continue
        followed = later or (types[index + 1 :] and "NP" in own)
        if followed and ((own <= CHUNKS and not alike) or (chunks and after_pos)):
            authors[index] = Author.DOUBTFUL
        break
    return authors


def refuse_tags_as_input(
    extras: Sequence[tuple[str, int]], tags: int | None, source: Source
) -> None:
    """A model that is shown the gold tags scores perfectly and learns nothing."""
    for name, index in extras:
        if index == tags:
            raise source.error(
                f"column {name} holds the tags, so it cannot be a further input. "
                "--column is for one such as POS, and --tag-column for the tags."
            )
