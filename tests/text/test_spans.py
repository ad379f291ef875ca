from hypothesis import given, settings
from hypothesis import strategies as st

from vnner.document import Document, Entity
from vnner.text.spans import Adjustments, aligned_to_units, piece_offsets


@settings(max_examples=400)
@given(st.lists(st.text("aế1 .)_\u0301", max_size=2), max_size=4), st.booleans(), st.data())
def test_aligned_entities_lie_on_whole_pieces(words, tokenised, data):
    text = " ".join(words := [*words, "a"])
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    entities = [Entity(start, end, "X", text[start:end])]
    document = Document(text, entities, words if tokenised else None)
    starts, ends = piece_offsets(document)
    for entity in aligned_to_units(document, Adjustments()).entities:
        assert entity.start in starts and entity.end in ends
