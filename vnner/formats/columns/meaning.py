"""Which column holds the tokens, which the tags, and which the sentence's number."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from vnner.formats.columns.cells import is_tag, is_word
from vnner.formats.columns.shape import TOKEN_HEADING, Rows
from vnner.formats.options import Role
from vnner.formats.source import Source
from vnner.formats.tags import PLACEHOLDERS, is_bare_type, split_tag

_SENTENCE_HEADING = re.compile(r"(sentence|sent|cau) ?(id|idx|no|number|#|)")
# Syntactic chunks and word boundaries are written like entities.
_NOT_ENTITIES = frozenset(
    [
        "NP",
        "VP",
        "PP",
        "AP",
        "QP",
        "RP",
        "ADJP",
        "ADVP",
        "SBAR",
        "PRT",
        "CONJP",
        "INTJ",
        "LST",
        "UCP",
        "W",
    ]
)
_UNIVERSAL_POS = frozenset(["NOUN", "PROPN", "VERB", "ADJ", "PUNCT"])


def token_and_sentence(columns: Rows, names: Sequence[str]) -> tuple[int, int | None]:
    tokens = [index for index, name in enumerate(names) if TOKEN_HEADING.fullmatch(name)]
    if tokens:
        sentences = (i for i, name in enumerate(names) if _SENTENCE_HEADING.fullmatch(name))
        return tokens[0], next(sentences, _sentence_numbers(columns[: tokens[0]]))
    token = 0
    for values, following in pairwise(columns):
        numbers = sum(not value or value.isdecimal() for value in values)
        tags_first = len(values) > 2 and sum(map(is_tag, values)) > 0.9 * len(values)
        if not (numbers > 0.9 * len(values) or tags_first) or _tag_share(following) > 0.5:
            break
        token += 1
    return token, _sentence_numbers(columns[:token])


def _sentence_numbers(columns: Rows) -> int | None:
    """The last column that repeats from row to row, as a token's own number never does."""
    for index, values in reversed(list(enumerate(columns))):
        repeats = sum(a == b for a, b in pairwise(values)) * 2 > len(values)
        if repeats and any(value.isdecimal() for value in values) and _tag_share(values) < 0.5:
            return index
    return None


def _tag_share(values: Sequence[str]) -> float:
    counts = Counter(values)
    tags = sum(count for value, count in counts.items() if is_tag(value))
    if tags:
        tags += sum(counts[value] for value in ("0", "o", *PLACEHOLDERS))
    if counts.keys() & {"O", "0"} or not counts.keys() & _UNIVERSAL_POS:
        bare = {value for value in counts if is_bare_type(value) and not is_tag(value)}
        if counts["O"] + counts["0"] > len(values) / 3:
            tags += sum(counts[value] for value in bare if value.isascii() or value.isupper())
        elif all(value.isupper() and len(value) > 2 for value in bare):
            tags += sum(counts[value] for value in bare) * (counts["O"] > 0)
    return tags / max(len(values), 1)


def tag_column(columns: Rows, token: int, source: Source) -> int | None:
    """Gold is the first column of entity tags, and what `predict` added is the last."""
    others = [index for index in range(len(columns)) if index != token]
    tagged = [index for index in others if _tag_share(columns[index]) > 0.5]
    entities = [index for index in tagged if not _holds_chunks(columns[index])]
    if entities:
        return entities[-1 if source.role is Role.PREDICTED else 0]
    last = set(columns[-1]) if others and not tagged else set()
    if any(is_tag(value) for value in last):
        return others[-1]
    numbers = all(value.isdecimal() for value in last)
    types = all(value.isupper() and len(value) > 2 for value in last) and not last & _UNIVERSAL_POS
    return others[-1] if last and (numbers or types) else None


def _holds_chunks(values: Sequence[str]) -> bool:
    types = [parts[1] for value in values if (parts := split_tag(value))]
    return sum(label in _NOT_ENTITIES for label in types) * 2 > len(types)


def is_evident(columns: Rows, token: int, tag: int | None, separator: str, source: Source) -> bool:
    """Whether to take a file for columns on its content alone. `Nhóm máu O` is text."""
    if len(columns) < 2 or not columns[0]:
        return False
    values = columns[-1 if tag is None else tag]
    if len(values) == 1:
        plain = values[0].startswith(("B-", "I-")) and values[0].isupper()
        return is_tag(values[0]) and (plain or separator == "\t")
    if not any(columns[token]):
        return False
    if sum(word.count(" ") for word in columns[token]) > 2 * len(values):
        return False
    if any(is_tag(value) and value[:2] in ("B-", "I-") for value in values):
        return _tag_share(values) > 0.6
    between = [cell for column in columns[token + 1 : -1] for cell in column]
    phrases = sum(" " in word for word in columns[token]) * 2 > len(values)
    if separator == " " and (phrases or sum(map(is_word, between)) * 2 > len(between)):
        return False
    if source.options.labels and all(value.isdecimal() for value in values):
        return True
    return _tag_share(values) > 0.6 or (len(set(values)) == 1 and values[0] in {*PLACEHOLDERS, "X"})
