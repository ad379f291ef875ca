"""Defines the pretraining objectives: the next phrase, the original case, and a teacher's tags.

Every product has a shape that depends on the sentences' length alone, since torch compiles
bfloat16 code anew for each shape, and that would take as long as the training.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding

from recipe.base.phrases import first_units
from vnner.training.batches import Batch

CASES = 7  # values of the feature `capitals`
_SIZE = 96  # of the space in which states meet phrases
_GROUPS, _CANDIDATES = 6, 384  # The other phrases of its group are a phrase's negative samples.
_TAG_WEIGHT = 3.0  # Most units are clearly outside entities, which makes the mean loss small.


class Objectives(nn.Module):
    def __init__(self, hidden: int, phrase_size: int, tags: int) -> None:
        super().__init__()
        self.queries = nn.ModuleList([nn.Linear(hidden, _SIZE), nn.Linear(hidden, _SIZE)])
        self.answers = nn.Sequential(
            nn.Linear(phrase_size, 256), nn.GELU(), nn.Linear(256, _SIZE, bias=False)
        )
        self.case = nn.Linear(2 * hidden, CASES)
        self.tags = nn.Linear(2 * hidden, tags)
        self._phrase_size = phrase_size

    def language_loss(
        self, states: list[Tensor], batch: Batch, random: np.random.Generator
    ) -> Tensor:
        """Returns a contrastive loss for each direction's prediction of the next phrase.

        Inside a phrase there is nothing to predict, because the phrase's vector is an input.
        """
        starts = first_units(batch.segmentation)
        starts[batch.bounds[:-1]] = False
        after = torch.from_numpy(
            np.resize(random.permutation(starts.nonzero()[0]), _GROUPS * _CANDIDATES)
        )
        phrases = batch.vectors[:, -self._phrase_size :]
        right = torch.arange(_CANDIDATES).repeat(_GROUPS)
        losses = []
        steps = [(after - 1, after), (after, after - 1)]
        for project, state, (here, following) in zip(self.queries, states, steps, strict=True):
            queries = project(embedding(here, state)).view(_GROUPS, _CANDIDATES, _SIZE)
            answers = self.answers(embedding(following, phrases)).view_as(queries)
            # The softmax ignores what all answers share, so that may grow until it fills bfloat16.
            answers = answers.float() - answers.float().mean(dim=1, keepdim=True)
            with torch.autocast("cpu", enabled=False):
                scores = queries.float() @ answers.mT  # [groups, queries, answers]
            losses.append(cross_entropy(scores.flatten(0, 1), right))
        return torch.stack(losses).mean()

    def case_loss(self, states: Tensor, cases: Tensor) -> Tensor:
        """Returns the loss at restoring a noisy sentence's capitals, a task much like NER."""
        return cross_entropy(self.case(states), cases)

    def tag_loss(self, states: Tensor, marginals: Tensor) -> Tensor:
        """Returns the distillation loss against the first tagger's tags for the clean sentence."""
        return _TAG_WEIGHT * cross_entropy(self.tags(states), marginals)
