"""Telling the user where the text of a predicted record departs from the gold."""

from itertools import zip_longest

from vnner.document import Document
from vnner.errors import DataError, Place, quoted
from vnner.text.normal import spelling
from vnner.text.units import units

REMEDY = "Gold and predictions must hold the same text in the same order."


def first_difference(gold: Document, prediction: Document) -> DataError | None:
    """The first token that differs. Unless both sides have tokens, it is the first such unit."""
    if gold.text == prediction.text and (
        gold.tokens is None or prediction.tokens is None or gold.tokens == prediction.tokens
    ):
        return None
    by_token = gold.tokens is not None and prediction.tokens is not None
    expected, found = (
        side.tokens or () if by_token else units(side.text) for side in (gold, prediction)
    )
    for index, (wanted, got) in enumerate(zip_longest(expected, found)):
        if wanted is None or got is None or spelling(wanted) != spelling(got):
            here, there = (
                quoted(w) if w is not None else "the record's end" for w in (got, wanted)
            )
            gold_place, place = (_place(side, index, by_token) for side in (gold, prediction))
            return DataError(f"this has {here} where {gold_place} has {there}. {REMEDY}", place)
    return None


def _place(document: Document, index: int, by_token: bool) -> Place | None:
    """The line of a token or unit in a file with a line for each token, or else of its record."""
    place, lines = document.place, document.token_lines
    if place is None or not lines:
        return place
    if not by_token:
        owners = [
            number for number, token in enumerate(document.tokens or ()) for _ in units(token)
        ]
        index = owners[index] if index < len(owners) else len(document.tokens or ())
    return place._replace(line=[*lines, lines[-1] + 1][index])
