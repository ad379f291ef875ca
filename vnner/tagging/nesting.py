"""Decodes the inner levels of a nested model, for both training and tagging.

An inner level is a CRF whose sentences are the entities of the level above, its *parents*. So the
entities that it finds lie inside their parents and never cross them. Its score for a tag is the
BiLSTM's score plus a score for the unit's tag in the level above:

    emissions[t, tag] = output(state[t])[tag] + parent_scores[parent_tag[t], tag]
"""

from typing import NamedTuple

import numpy as np

from vnner.kernels.tags import encode_spans, tags_for, types_among
from vnner.tagging.decoder import DecodedSpans, Decoder, Floats
from vnner.text.units import Offsets

# Predicting an entity raises F1 if its probability is above F1 / 2, which is about 1/3 here. The
# best path has only entities above 1/2, so the odds of each inner entity are raised.
_LOG_ODDS_BONUS = np.float32(np.log(2.5))


class Parents(NamedTuple):
    """Holds the entities of one level, concatenated as the sentences of the next level."""

    units: Offsets  # the position of each of their units in the batch
    tags: Offsets  # [their units]
    bounds: Offsets  # [entities + 1]

    @classmethod
    def of(cls, path: Offsets, types: int) -> "Parents":
        """Finds the entities in `path`, which has the level's tag for each unit."""
        outside = tags_for(types).outside
        units = (path != outside).nonzero()[0]
        tags = path[units]
        return cls(units, tags, np.append((tags < outside).nonzero()[0], len(units)))


class InnerLevel(NamedTuple):
    """Holds the decoder of one inner level, and its columns of the network's tag scores."""

    columns: slice
    parent_scores: Floats  # [parent's tag, tag]
    decoder: Decoder

    def emissions(self, scores: Floats, parents: Parents) -> Floats:
        """Returns [the parents' units, tags], from the network's scores [units, levels × tags]."""
        return scores[parents.units, self.columns] + self.parent_scores[parents.tags]

    def decode(self, scores: Floats, outer: Offsets, tokens: Offsets, scored: bool) -> DecodedSpans:
        """Finds the entities inside the spans `outer`. See `Decoder.decode` for the arguments."""
        types = types_among(len(self.parent_scores))
        parents = Parents.of(encode_spans(outer, len(scores), types), types)
        emissions = self.emissions(scores, parents)
        emissions[:, : tags_for(types).outside] += _LOG_ODDS_BONUS  # each entity has one B or S
        inner_tokens = np.concatenate([[-1], tokens[1:][parents.units], [-1]])
        found = self.decoder.decode(emissions, parents.bounds, inner_tokens, scored)
        firsts = found.spans[:, 0]
        found.spans[:, :2] += (parents.units[firsts] - firsts)[:, None]
        return found
