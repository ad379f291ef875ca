"""The networks, their optimiser, and one epoch of training."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from vnner.model import tags
from vnner.model.config import Recipe
from vnner.model.folder import Model
from vnner.model.vocabulary import Vocabulary
from vnner.text.units import Offsets
from vnner.training.augment import Noise, swap_mentions
from vnner.training.batches import Batch, make_batch, plan_batches
from vnner.training.checkpoint import Groups
from vnner.training.corpus import Corpus, WordTypes
from vnner.training.layers import Network
from vnner.training.losses import crf_loss, language_loss, softmax_loss

_WARM_UP = 0.05  # of all steps
_LARGEST_GRADIENT = 5.0
_UNITS_IN_A_SENTENCE = 32  # the loss is scaled to about one sentence, whatever the batch holds


class Trainer:
    def __init__(
        self,
        corpus: Corpus,
        word_types: WordTypes,
        vocabulary: Vocabulary,
        labels: Sequence[str],
        recipe: Recipe,
        device: torch.device,
    ) -> None:
        """`vocabulary` is what is known already; the corpus's own words are added to it."""
        self.corpus, self.labels, self.recipe, self.device = corpus, tuple(labels), recipe, device
        self.schedule = recipe.schedule(len(corpus.units))
        self._noise = Noise(word_types, recipe.noise)
        words, counts = word_types.words(), self._noise.expected_counts(corpus)
        self.vocabulary = vocabulary.extended(words, counts.tolist(), recipe.max_words)
        self._words = self.vocabulary.encode(words)

        torch.manual_seed(recipe.seed)
        tag_count = len(tags.tag_names(labels))
        self.networks = [
            Network(self.vocabulary, tag_count, self.schedule.dropout).to(device)
            for _ in range(vocabulary.architecture.members)
        ]
        self.members = nn.ModuleList(self.networks)
        self.optimiser = torch.optim.AdamW(
            self.members.parameters(),
            betas=(0.9, 0.98),
            weight_decay=recipe.weight_decay,
            fused=True,
        )

    def run_epoch(self, epoch: int, progress: Callable[[float], object]) -> float:
        """Trains epoch `epoch`, counted from 1, and returns the tags' loss for each unit.

        All chance in it follows from the seed and the epoch, so a resumed run goes the same way.
        """
        random = np.random.default_rng([self.recipe.seed, epoch])
        torch.manual_seed(int(random.integers(2**63)))
        epochs = self.schedule.epochs
        total = units = 0.0
        for member, network in enumerate(self.networks):
            corpus = self._noise(swap_mentions(self.corpus, self.recipe.swap, random), random)
            gold = tags.encode(corpus.spans, len(corpus.units), len(self.labels))
            plan = plan_batches(corpus, self.schedule.batch_units, random)
            for step, sentences in enumerate(plan):
                batch = make_batch(corpus, sentences, self._words, self.device)
                share = (step + 0.5) / len(plan)
                done = (epoch - 1 + share) / epochs
                total += self._step(network, batch, gold[batch.positions], done)
                if not math.isfinite(total):
                    return math.nan
                units += len(batch.positions)
                progress((epoch - 1 + (member + share) / len(self.networks)) / epochs)
        return total / units

    def _step(self, network: Network, batch: Batch, gold: Offsets, done: float) -> float:
        emissions, states = network(batch)
        if self.vocabulary.architecture.decoder == "crf":
            loss = tag_loss = crf_loss(emissions, network.transitions, gold, batch.bounds)
        else:
            loss = tag_loss = softmax_loss(emissions, gold)
        if self.recipe.language_loss:
            loss = loss + self.recipe.language_loss * language_loss(network, states, batch)
        torch.autograd.backward(loss * _UNITS_IN_A_SENTENCE / self.schedule.batch_units)
        nn.utils.clip_grad_norm_(network.parameters(), _LARGEST_GRADIENT, foreach=True)
        pace = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        self.optimiser.param_groups[0]["lr"] = self.recipe.learning_rate * pace
        self.optimiser.step()
        self.optimiser.zero_grad()
        return tag_loss.item()

    def model(self) -> Model:
        """The model as it stands, without the layers that only training uses."""
        names = Model(self.vocabulary, self.labels, {}).weight_shapes()
        state = self.members.state_dict()
        weights = {name: state[name].numpy(force=True).copy() for name in names}
        return Model(self.vocabulary, self.labels, weights)

    def state(self) -> Groups:
        moments = self.optimiser.state_dict()["state"]
        state: Groups = {str(parameter): values for parameter, values in moments.items()}
        return state | {"weights": self.members.state_dict()}

    def restore(self, state: Groups) -> None:
        self.members.load_state_dict(state["weights"])
        moments = {int(key): value for key, value in state.items() if key.isdigit()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})

    @torch.no_grad()
    def start_from(self, parent: Model) -> None:
        """Takes over the weights of a model whose words and types come first among this one's."""
        names = tags.tag_names(self.labels)
        old = torch.tensor([names.index(name) for name in tags.tag_names(parent.labels)])
        for number, network in enumerate(self.networks):
            for name, array in parent.member(number % parent.architecture.members).items():
                own, values = network.get_parameter(name), torch.tensor(array, device=self.device)
                if name == "transitions":
                    own[old[:, None], old] = values
                elif name.startswith("output"):
                    own[old] = values
                else:
                    own[: len(values)] = values

    @torch.no_grad()
    def start_words_from(self, vectors: NDArray[np.float32]) -> None:
        """Takes vectors for the vocabulary's first words, scaled as random ones would be."""
        words, size = vectors.shape
        for network in self.networks:
            table = network.get_parameter("embeddings.word.weight")
            table[1 : 1 + words, :size] = table.std() * torch.tensor(vectors, device=self.device)
