"""Implements the training loop: one epoch of augmented batches, with AdamW."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from vnner.formats import Progress
from vnner.kernels.tags import encode_spans, tags_for
from vnner.model.keys import UNKNOWN, Rows, rows_of
from vnner.model.trained import TOP_LAYERS, Model
from vnner.model.vocabulary import Vocabulary, embedding_name
from vnner.tagging.nesting import Parents
from vnner.text.units import Offsets
from vnner.training.augment import swap_mentions
from vnner.training.batches import make_batch
from vnner.training.corpus import Corpus, concatenate, ranges
from vnner.training.distillation import Teacher
from vnner.training.losses import Objective, Targets, path_counts
from vnner.training.network import BiLstmCrf
from vnner.training.plan import Plan
from vnner.training.transfer import copy_vectors, copy_weights

_MAX_GRADIENT_NORM = 5.0
_SENTENCE_UNITS = 32  # The loss is scaled to about one sentence, whatever the batch size.
_MIN_THREAD_UNITS = 400  # With fewer units each, threads mostly wait for the GIL.

Gradients = dict[Tensor, Tensor]  # by parameter


def linear_warmup_decay(progress: float, warmup: float = 0.05) -> float:
    """Returns the share of the peak learning rate to use when `progress` of the steps are done."""
    return min(progress / warmup, (1 - progress) / (1 - warmup))


def export(networks: Sequence[BiLstmCrf], labels: tuple[str, ...]) -> Model:
    """Copies the networks' weights into a model, which averages their scores."""
    own = networks[0].vocabulary
    architecture = replace(own.architecture, members=len(networks))
    state = nn.ModuleList(networks).state_dict()
    weights = {name: values.numpy(force=True).copy() for name, values in state.items()}
    return Model(Vocabulary(architecture, own.tables, own.lexicon), labels, weights)


class MicroBatch(NamedTuple):
    """A micro-batch is the part of a batch whose gradient one thread computes."""

    units: Rows
    lengths: Offsets  # [sentences]
    paths: list[Offsets]  # for each level, the units' gold tags
    seed: int  # for dropout
    batch_units: Rows  # the units of the whole batch


class Trainer:
    """Trains `members` networks independently on `corpus`, and on any teacher's soft labels."""

    def __init__(
        self,
        plan: Plan,
        corpus: Corpus,
        members: int,
        device: torch.device,
        teacher: Teacher | None = None,
    ) -> None:
        self.plan, self.corpus, self.device, self.teacher = plan, corpus, device, teacher
        recipe, self._tags = plan.recipe, tags_for(len(plan.labels)).total
        self.schedule = recipe.schedule(len(corpus.units))

        torch.manual_seed(recipe.seed)
        self.networks = [self._new_network(member) for member in range(members)]
        self.objectives = nn.ModuleList(
            Objective(network, recipe.language_loss) for network in self.networks
        ).to(device)
        named = [pair for network in self.networks for pair in network.named_parameters()]
        rare = {  # See `word_counts` for why the rows of rare words are not trained.
            embedding_name(name): np.setdiff1d(rows_of(plan.rare[name], table), UNKNOWN)
            for name, table in plan.vocabulary.tables.items()
        }
        self._frozen_rows: dict[Tensor, Tensor] = {
            values: torch.from_numpy(rare[name]).to(device, torch.int64)
            for name, values in named
            if name in rare
        }

        top = {values for name, values in named if name.startswith(TOP_LAYERS)}
        parameters = list(self.objectives.parameters())
        groups = [
            {"params": [p for p in parameters if p in top], "factor": recipe.top_rate},
            {"params": [p for p in parameters if p not in top], "factor": self.schedule.lower_rate},
        ]
        self.optimiser = torch.optim.AdamW(
            groups, betas=(0.9, 0.98), weight_decay=recipe.weight_decay, fused=True
        )

    def run_epoch(self, epoch: int, progress: Progress) -> float:
        """Trains one epoch, counted from 0, and returns the mean loss of the tags for a unit.

        All randomness follows from the seed and the epoch, so a resumed run gives the same model.
        """
        random = np.random.default_rng([self.plan.recipe.seed, epoch])
        total, units, epochs = 0.0, 0, self.schedule.epochs
        with self._data_parallel() as (threads, parallel_map):
            for member, objective in enumerate(self.objectives):
                for share, parts in self._batches(threads, random):
                    results = parallel_map(partial(self._gradients, objective), parts)
                    losses, gradients = zip(*results, strict=True)
                    total += sum(losses)
                    if not math.isfinite(total):
                        return math.nan
                    self._step(gradients, linear_warmup_decay((epoch + share) / epochs))
                    units += sum(len(part.units) for part in parts)
                    progress((epoch + (member + share) / len(self.networks)) / epochs)
        return total / units

    def model(self) -> Model:
        return export(self.networks, self.plan.labels)

    def _new_network(self, member: int) -> BiLstmCrf:
        plan, fast = self.plan, self.device.type == "cpu"
        network = BiLstmCrf(plan.vocabulary, self._tags, self.schedule.dropout, fast)
        if plan.parent:
            copy_weights(plan.parent, member, network, plan.labels)
        if plan.vectors:
            copy_vectors(plan.vectors, network)
        return network

    def _batches(
        self, threads: int, random: np.random.Generator
    ) -> Iterator[tuple[float, list[MicroBatch]]]:
        """Yields the share of the epoch that is done, and a batch split among the threads."""
        plan, recipe = self.plan, self.plan.recipe
        own = swap_mentions(self.corpus, recipe.swap, random, plan.word_list)
        corpus = concatenate(own, swap_mentions(plan.rehearsal, recipe.swap, random))
        lengths = np.diff(corpus.bounds)
        units = plan.noise(corpus.units, lengths, random)
        paths = [encode_spans(spans, len(units), len(plan.labels)) for spans in corpus.levels]

        # Sentences of similar length go together, and the batches come in random order.
        order = (np.diff(own.bounds) * random.uniform(0.95, 1.05, len(own))).argsort()
        numbers = lengths[order].cumsum() // self.schedule.batch_units
        batches = np.split(order, np.diff(numbers).nonzero()[0] + 1)
        for step, number in enumerate(random.permutation(len(batches))):
            rehearsed = random.choice(len(plan.rehearsal), recipe.rehearsal) + len(own)
            sentences, seed = np.append(batches[number], rehearsed), int(random.integers(2**62))
            whole, parts = units[ranges(corpus.bounds[sentences], lengths[sentences])], []
            for thread, part in enumerate(np.array_split(sentences, min(threads, len(sentences)))):
                at = ranges(corpus.bounds[part], lengths[part])
                gold = [path[at] for path in paths]
                parts.append(MicroBatch(units[at], lengths[part], gold, seed + thread, whole))
            yield (step + 0.5) / len(batches), parts

    def _targets(self, part: MicroBatch, bounds: Offsets) -> Targets:
        parents = [Parents.of(path, len(self.plan.labels)) for path in part.paths[:-1]]
        counts = [path_counts(part.paths[0], bounds, self._tags)]
        for path, own in zip(part.paths[1:], parents, strict=True):
            counts.append(path_counts(path[own.units], own.bounds, self._tags))
        if self.teacher:
            counts = self.teacher.mixed_with(counts, part.units, bounds, parents)
        return Targets(counts, parents, self.plan.words.rows[part.batch_units, 0])

    def _gradients(self, objective: nn.Module, part: MicroBatch) -> tuple[float, Gradients]:
        """Returns the loss of the tags, and the gradients. Threads run this concurrently."""
        plan, generator = self.plan, torch.Generator(self.device).manual_seed(part.seed)
        batch = make_batch(part.units, part.lengths, plan.words, plan.vocabulary, self.device)
        tag_loss, loss = objective(batch, self._targets(part, batch.bounds), generator)
        parameters = list(objective.parameters())
        loss = loss * (_SENTENCE_UNITS / self.schedule.batch_units)
        gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)
        return tag_loss.item(), dict(zip(parameters, gradients, strict=True))

    def _step(self, parts: Sequence[Gradients], rate: float) -> None:
        for parameter in parts[0]:
            # The sum is in a fixed order, so that runs are reproducible.
            gradient = reduce(torch.add, [part[parameter] for part in parts])
            # The clone is needed because an LSTM's two biases share one gradient tensor.
            parameter.grad = gradient.clone() if gradient.ndim == 1 else gradient.contiguous()
            if parameter in self._frozen_rows:
                parameter.grad.index_fill_(0, self._frozen_rows[parameter], 0)
        nn.utils.clip_grad_norm_(parts[0], _MAX_GRADIENT_NORM, foreach=True)
        for group in self.optimiser.param_groups:
            group["lr"] = self.plan.recipe.learning_rate * group["factor"] * rate
        self.optimiser.step()
        self.optimiser.zero_grad()

    @contextmanager
    def _data_parallel(self) -> Iterator[tuple[int, Callable[..., Iterator[Any]]]]:
        """Yields a number of threads, and a `map` that runs on them.

        torch's own threads gain little here, because most operations of a step are small.
        """
        available = torch.get_num_threads()
        threads = min(available, self.schedule.batch_units // _MIN_THREAD_UNITS)
        if threads < 2 or self.device.type != "cpu":
            yield 1, map
            return
        limit_threads = partial(torch.set_num_threads, available // threads)
        limit_threads()
        try:
            with ThreadPoolExecutor(threads, initializer=limit_threads) as pool:
                yield threads, pool.map
        finally:
            torch.set_num_threads(available)
