"""One pass over the pool for a shortlist, and then the picks from that."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice

from vnner.document import Document
from vnner.errors import UsageError
from vnner.rules.keys import fingerprints
from vnner.selection.doubt import Doubt
from vnner.selection.shortlist import Shortlist
from vnner.selection.variety import varied_picks
from vnner.tagger import Tagger
from vnner.tagging.combination import Combination
from vnner.text.layout import syllable_layouts

_SHORTEST_LIST, _LISTED_PER_PICK = 2000, 10


def choose(
    pool: Iterable[Document],
    count: int,
    tagger: Tagger,
    labelled: Sequence[Document] = (),
    *,
    by_doubt: bool = True,
) -> list[Document]:
    """Up to `count` records with the tagger's entities, the most useful first.

    The doubt is that of the tagger's first model, which is the one that the labels are for.
    """
    excluded = {each for layout in syllable_layouts(labelled) for each in fingerprints(layout)}
    shortlist = partial(Shortlist, max(_SHORTEST_LIST, _LISTED_PER_PICK * count), excluded)
    if by_doubt:
        if set(tagger.labels).isdisjoint(tagger.model.labels):
            raise UsageError("--types has none of the types of -m. Add one, or leave out -m.")
        picks = Doubt(tagger.model, tagger.labels).picks(pool, shortlist(), tagger.threads)
    else:
        rules = tagger.combination.rules
        of_rules = Combination((), rules).labels
        types = tuple(label for label in of_rules if label in tagger.labels)
        matcher = Tagger(
            Combination((), rules, types) if types else Combination(()), tagger.threads
        )
        picks = varied_picks(matcher.tag_documents(pool), shortlist(), shortlist(), labelled)
    return list(tagger.tag_documents(islice(picks, count)))
