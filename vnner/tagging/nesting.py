"""The inner levels of a nested model, as training and tagging both use them.

An inner level is a CRF whose sentences are the entities of the level above, its *parents*. So what
it finds lies inside them and never crosses. To the BiLSTM's score for each tag it adds one for the
unit's tag in the level above:

    emissions[t, tag] = output(state[t])[tag] + parent_scores[parent_tag[t], tag]
"""

from typing import NamedTuple

import numpy as np

from vnner.kernels.tags import encode_spans, tags_for, types_among
from vnner.tagging.decoder import Decoder, Found, Scores
from vnner.text.units import Offsets

# F1 gains from any entity whose chance is above half of F1, so about one in three, and the best
# path has only those above one in two. Each inner entity's odds are raised to make up for that.
_LOG_ODDS_BONUS = np.float32(np.log(2.5))


class Parents(NamedTuple):
    """The entities of one level, laid end to end."""

    units: Offsets  # where each of their units stands among all
    tags: Offsets  # [their units]
    bounds: Offsets  # [entities + 1]

    @classmethod
    def of(cls, path: Offsets, types: int) -> "Parents":
        """From the level's tag for each unit."""
        outside = tags_for(types).outside
        units = (path != outside).nonzero()[0]
        tags = path[units]
        return cls(units, tags, np.append((tags < outside).nonzero()[0], len(units)))


class InnerLevel(NamedTuple):
    """The decoder of one inner level, and its part of the tags' scores."""

    columns: slice  # its own, among the network's scores
    parent_scores: Scores  # [parent's tag, tag]
    decoder: Decoder

    def emissions(self, scores: Scores, parents: Parents) -> Scores:
        """[the parents' units, tags], from the network's scores [units, levels × tags]."""
        return scores[parents.units, self.columns] + self.parent_scores[parents.tags]

    def decode(self, scores: Scores, outer: Offsets, tokens: Offsets, scored: bool) -> Found:
        """The entities inside the spans `outer`. The other arguments are as for the outermost."""
        types = types_among(len(self.parent_scores))
        parents = Parents.of(encode_spans(outer, len(scores), types), types)
        emissions = self.emissions(scores, parents)
        emissions[:, : tags_for(types).outside] += _LOG_ODDS_BONUS  # each entity has one B or S
        own_tokens = np.concatenate([[-1], tokens[1:][parents.units], [-1]])
        found = self.decoder.decode(emissions, parents.bounds, own_tokens, scored)
        firsts = found.spans[:, 0]
        found.spans[:, :2] += (parents.units[firsts] - firsts)[:, None]
        return found


def nested_order(starts: Offsets, ends: Offsets, types: Offsets, depths: Offsets) -> Offsets:
    """The spans' order by position, each before those that it holds, and without repeats."""
    order = np.lexsort((depths, types, ends, starts))
    differs = np.diff([starts[order], ends[order], types[order]], prepend=-1).any(axis=0)
    order = order[differs]
    return order[np.lexsort((depths[order], -ends[order], starts[order]))]
