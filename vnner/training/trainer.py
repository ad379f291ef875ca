"""The networks, their optimiser, and one epoch of training."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from vnner.kernels.tags import encode_spans, tags_for
from vnner.model.config import Recipe
from vnner.model.keys import UNKNOWN, rows_of
from vnner.model.trained import TOP_LAYERS, Model
from vnner.model.vocabulary import Vocabulary, embedding_name, key_words
from vnner.tagging.decoder import Counts
from vnner.training.augment import Noise, swap_mentions
from vnner.training.batches import Batch, make_batch, plan_batches
from vnner.training.checkpoint import Groups
from vnner.training.corpus import Corpus, WordTypes, ranges
from vnner.training.layers import Network
from vnner.training.losses import crf_loss, language_loss, path_counts, softmax_loss
from vnner.training.teacher import Teacher
from vnner.training.vocabulary import learn_vocabulary

_WARM_UP = 0.05  # of all steps
_LARGEST_GRADIENT = 5.0
_UNITS_IN_A_SENTENCE = 32  # the loss is scaled to about one sentence, whatever the batch holds
_TEACHERS_SHARE = 0.7  # of a student's target; the gold tags are the rest


def pace(done: float) -> float:
    """The share of the peak learning rate, once this share of the steps is done."""
    return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))


def model_of(networks: Sequence[Network], labels: tuple[str, ...]) -> Model:
    """The networks as they stand, without the layers that only training uses."""
    own = networks[0].vocabulary
    architecture = replace(own.architecture, members=len(networks))
    model = Model(Vocabulary(architecture, own.tables, own.lexicon), labels, {})
    state = nn.ModuleList(networks).state_dict()
    weights = {name: state[name].numpy(force=True).copy() for name in model.weight_shapes()}
    return replace(model, weights=weights)


class Trainer:
    """Trains the recipe's teachers, if it has any, and then the model's own networks."""

    def __init__(
        self,
        corpus: Corpus,
        word_types: WordTypes,
        known: Vocabulary,
        labels: Sequence[str],
        recipe: Recipe,
        device: torch.device,
    ) -> None:
        """The corpus's own words are added to those that are `known`."""
        self.corpus, self.labels, self.recipe, self.device = corpus, tuple(labels), recipe, device
        self.schedule = recipe.schedule(len(corpus.units))
        self.teaching_starts = self.schedule.epochs if recipe.teachers else 0
        self.epochs = self.teaching_starts + self.schedule.epochs
        self._noise = Noise(word_types, recipe.noise)
        words = key_words(word_types.words(), known.architecture)
        self.vocabulary, rare = learn_vocabulary(
            known, corpus, words, self._noise, recipe.max_words
        )
        self.words = self.vocabulary.encode(words)
        self._frozen_rows = {
            embedding_name(name): torch.from_numpy(rows[rows != UNKNOWN]).to(device, torch.int64)
            for name, table in self.vocabulary.tables.items()
            if (rows := rows_of(rare[name], table)).any()
        }

        torch.manual_seed(recipe.seed)
        self._tags = tags_for(len(labels)).total
        self.networks = [
            Network(self.vocabulary, self._tags, self.schedule.dropout).to(device)
            for _ in range(recipe.teachers + known.architecture.members)
        ]
        self._modules = nn.ModuleList(self.networks)
        top: list[nn.Parameter] = []
        below: list[nn.Parameter] = []
        for name, parameter in self._modules.named_parameters():
            (top if name.split(".")[1] in TOP_LAYERS else below).append(parameter)
        self.optimiser = torch.optim.AdamW(
            [{"params": below, "rate": 1.0}, {"params": top, "rate": recipe.top_rate}],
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
        teacher = None
        if 0 < self.teaching_starts < epoch:
            teacher = Teacher(self.model(self.teaching_starts), self.words)
        networks, epochs = self._learners(epoch), self.schedule.epochs
        work_before = sum(len(self._learners(earlier)) for earlier in range(1, epoch))
        total = units = 0.0
        for member, network in enumerate(networks):
            corpus = swap_mentions(self.corpus, self.recipe.swap, random)
            gold = encode_spans(corpus.spans, len(corpus.units), len(self.labels))
            all_lengths = np.diff(corpus.bounds)
            plan = plan_batches(all_lengths, self.schedule.batch_units, random)
            for step, sentences in enumerate(plan):
                lengths = all_lengths[sentences]
                positions = ranges(corpus.bounds[sentences], lengths)
                retyped = self._noise(corpus.units[positions], lengths, random)
                batch = make_batch(retyped, lengths, self.words, self.vocabulary, self.device)
                target = path_counts(gold[positions], batch.bounds, self._tags)
                if teacher:
                    target = target.mixed(teacher(retyped, batch.bounds), _TEACHERS_SHARE)
                share = (step + 0.5) / len(plan)
                total += self._step(network, batch, target, ((epoch - 1) % epochs + share) / epochs)
                if not math.isfinite(total):
                    return math.nan
                units += len(positions)
                progress((work_before + member + share) / (epochs * len(self.networks)))
        return total / units

    def model(self, epoch: int) -> Model:
        """The networks that learn in this epoch, as they stand."""
        return model_of(self._learners(epoch), self.labels)

    def state(self) -> Groups:
        moments = self.optimiser.state_dict()["state"]
        state: Groups = {str(parameter): values for parameter, values in moments.items()}
        return state | {"weights": self._modules.state_dict()}

    def restore(self, state: Groups) -> None:
        self._modules.load_state_dict(state["weights"])
        moments = {int(key): value for key, value in state.items() if key.isdigit()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})

    def _learners(self, epoch: int) -> list[Network]:
        teachers = self.recipe.teachers
        return (
            self.networks[teachers:] if epoch > self.teaching_starts else self.networks[:teachers]
        )

    def _step(self, network: Network, batch: Batch, target: Counts, done: float) -> float:
        emissions, states = network(batch)
        if self.vocabulary.architecture.decoder == "crf":
            loss = tag_loss = crf_loss(emissions, network.transitions, target, batch.bounds)
        else:
            loss = tag_loss = softmax_loss(emissions, target)
        if self.recipe.language_loss:
            loss = loss + self.recipe.language_loss * language_loss(network, states, batch)
        torch.autograd.backward(loss * _UNITS_IN_A_SENTENCE / self.schedule.batch_units)
        for name, parameter in network.named_parameters():
            if name in self._frozen_rows and parameter.grad is not None:
                parameter.grad.index_fill_(0, self._frozen_rows[name], 0)
        nn.utils.clip_grad_norm_(network.parameters(), _LARGEST_GRADIENT, foreach=True)
        for group in self.optimiser.param_groups:
            group["lr"] = self.recipe.learning_rate * group["rate"] * pace(done)
        self.optimiser.step()
        self.optimiser.zero_grad()
        return tag_loss.item()
