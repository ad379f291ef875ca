"""The networks, their optimisers, and one epoch of training."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from vnner.formats.progress import Progress
from vnner.kernels.tags import encode_spans, tags_for
from vnner.model.config import Recipe, Schedule
from vnner.model.keys import UNKNOWN, Rows, rows_of
from vnner.model.trained import Model
from vnner.model.vocabulary import Vocabulary, embedding_name, key_words
from vnner.tagger import Tagger
from vnner.tagging.decoder import Counts
from vnner.tagging.nesting import Parents
from vnner.text.units import Offsets
from vnner.training.augment import Noise, swap_mentions
from vnner.training.batches import make_batch, plan_batches
from vnner.training.checkpoint import Groups
from vnner.training.corpus import Corpus, encode, joined, ranges
from vnner.training.data import Data
from vnner.training.layers import Network
from vnner.training.losses import crf_loss, language_loss, path_counts, softmax_loss
from vnner.training.optimiser import Gradients, Optimiser
from vnner.training.teacher import Teacher
from vnner.training.threads import team_for
from vnner.training.vocabulary import learn_vocabulary

_WARM_UP = 0.05  # of all steps
_UNITS_IN_A_SENTENCE = 32  # the loss is scaled to about one sentence, whatever the batch holds
_TEACHERS_SHARE = 0.7  # of a student's target; the sentence's own tags are the rest
_LABELLED_TO_RAW = 0.25  # labelled sentences are repeated until they are this much of the raw text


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


class MicroBatch(NamedTuple):
    """The sentences of a batch that one thread learns from."""

    units: Rows  # word types, as retyped
    lengths: Offsets  # [sentences]
    paths: list[Offsets]  # for each level, the units' gold tags
    seed: int  # for dropout
    batch_units: Rows  # those of the whole batch


class Targets(NamedTuple):
    """What a batch should be tagged as."""

    counts: list[Counts]  # for each level
    parents: list[Parents]  # for each inner level


class Stage(NamedTuple):
    """Networks that learn side by side, each for all of the schedule's epochs."""

    networks: list[Network]
    schedule: Schedule
    units: int  # in an epoch

    @property
    def work(self) -> int:
        return len(self.networks) * self.schedule.epochs * self.units


class Trainer:
    """Trains the recipe's teachers, if it has any, and then the model's own networks.

    Those learn from the labels, and from what the teachers make of each sentence as it is drawn.
    """

    def __init__(self, data: Data, known: Vocabulary, recipe: Recipe, device: torch.device) -> None:
        """The data's own words are added to those that are `known`."""
        self.data, self.recipe, self.device = data, recipe, device
        corpus, architecture = data.corpus, known.architecture
        everything = corpus
        if data.raw:
            everything = joined(corpus, encode(data.raw, architecture, (), data.word_types))
        self._noise = Noise(data.word_types, recipe.noise)
        words = key_words(data.word_types.words(), architecture)
        self.vocabulary, rare = learn_vocabulary(
            known, everything, words, self._noise, recipe.max_words
        )
        self.words = self.vocabulary.encode(words)
        frozen_rows = {
            embedding_name(name): torch.from_numpy(rows[rows != UNKNOWN]).to(device, torch.int64)
            for name, table in self.vocabulary.tables.items()
            if (rows := rows_of(rare[name], table)).any()
        }

        torch.manual_seed(recipe.seed)
        self._tags = tags_for(len(data.labels)).total
        raw_units = len(everything.units) - len(corpus.units)
        self._repeats = max(1, round(_LABELLED_TO_RAW * raw_units / len(corpus.units)))
        self.teachers = self._stage(recipe.teachers, len(corpus.units))
        self.own = self._stage(architecture.members, self._repeats * len(corpus.units) + raw_units)
        self.teaching_starts = self.teachers.schedule.epochs if recipe.teachers else 0
        self.epochs = self.teaching_starts + self.own.schedule.epochs
        self.networks = self.teachers.networks + self.own.networks
        self._optimisers = {
            network: Optimiser(network, recipe, stage.schedule, frozen_rows)
            for stage in (self.teachers, self.own)
            for network in stage.networks
        }

    def run_epoch(self, epoch: int, progress: Progress) -> float:
        """Trains epoch `epoch`, counted from 1, and returns the tags' loss for each unit.

        All chance in it follows from the seed and the epoch, so a resumed run goes the same way.
        """
        random = np.random.default_rng([self.recipe.seed, epoch])
        stage, earlier, work_before = self.teachers, epoch - 1, 0
        teacher, originals = None, self.data.corpus
        if epoch > self.teaching_starts:
            stage, earlier, work_before = self.own, earlier - self.teaching_starts, stage.work
            teacher, originals = self._lesson
        epochs, total, units = stage.schedule.epochs, 0.0, 0
        all_work = self.teachers.work + self.own.work
        with team_for(stage.schedule.batch_units, self.device) as team:
            for member, network in enumerate(stage.networks):
                learn = partial(self._gradients, network, teacher, stage.schedule)
                for share, parts in self._draw(originals, stage.schedule, team.count, random):
                    losses, gradients = zip(*team.map(learn, parts), strict=True)
                    total += sum(losses)
                    if not math.isfinite(total):
                        return math.nan
                    self._optimisers[network].step(gradients, pace((earlier + share) / epochs))
                    units += sum(len(part.units) for part in parts)
                    done = (earlier + (member + share) / len(stage.networks)) / epochs
                    progress((work_before + done * stage.work) / all_work)
        return total / units

    def model(self, epoch: int) -> Model:
        """The networks that learn in this epoch, as they stand."""
        stage = self.own if epoch > self.teaching_starts else self.teachers
        return model_of(stage.networks, self.data.labels)

    def state(self) -> Groups:
        """The weights and the optimisers' moments: the tensors themselves, not copies."""
        return {
            f"{number}.{group}": tensors
            for number, (network, optimiser) in enumerate(self._optimisers.items())
            for group, tensors in (optimiser.state | {"weights": network.state_dict()}).items()
        }

    def restore(self, state: Groups) -> None:
        for group, tensors in self.state().items():
            for name, tensor in tensors.items():
                tensor.copy_(state[group][name])

    def _stage(self, size: int, units: int) -> Stage:
        schedule = self.recipe.schedule(units)
        networks = [Network(self.vocabulary, self._tags, schedule.dropout) for _ in range(size)]
        return Stage([network.to(self.device) for network in networks], schedule, units)

    @cached_property
    def _lesson(self) -> tuple[Teacher | None, Corpus]:
        """The trained teachers, and the labelled sentences with the raw ones as they tag them."""
        data, corpora = self.data, [self.data.corpus] * self._repeats
        if not self.teachers.networks:
            return None, data.corpus
        model = model_of(self.teachers.networks, data.labels)
        if data.raw:
            tagged = Tagger(model, threads=1).tag_documents(data.raw, scored=False)
            corpora.append(encode(tagged, model.architecture, data.labels, data.word_types))
        return Teacher(model, self.words), joined(*corpora)

    def _draw(
        self, originals: Corpus, schedule: Schedule, count: int, random: np.random.Generator
    ) -> Iterator[tuple[float, list[MicroBatch]]]:
        """An epoch's batches, each in up to `count` parts, with the share of it that is done."""
        corpus, types = swap_mentions(originals, self.recipe.swap, random), len(self.data.labels)
        gold = [encode_spans(spans, len(corpus.units), types) for spans in corpus.levels]
        lengths = np.diff(corpus.bounds)
        retyped = self._noise(corpus.units, lengths, random)
        plan = plan_batches(lengths, schedule.batch_units, random)
        for step, sentences in enumerate(plan):
            parts, whole = [], retyped[ranges(corpus.bounds[sentences], lengths[sentences])]
            seed = int(random.integers(2**62))
            for number, own in enumerate(np.array_split(sentences, min(count, len(sentences)))):
                positions = ranges(corpus.bounds[own], lengths[own])
                paths = [path[positions] for path in gold]
                units = retyped[positions]
                parts.append(MicroBatch(units, lengths[own], paths, seed + number, whole))
            yield (step + 0.5) / len(plan), parts

    def _targets(
        self, paths: list[Offsets], units: Rows, bounds: Offsets, teacher: Teacher | None
    ) -> Targets:
        """From the gold tags of each level."""
        parents = [Parents.of(path, len(self.data.labels)) for path in paths[:-1]]
        counts = [path_counts(paths[0], bounds, self._tags)]
        for path, own in zip(paths[1:], parents, strict=True):
            counts.append(path_counts(path[own.units], own.bounds, self._tags))
        if teacher:
            taught = teacher.counts_by_level(units, bounds, parents)
            counts = [a.mixed(b, _TEACHERS_SHARE) for a, b in zip(counts, taught, strict=True)]
        return Targets(counts, parents)

    def _tag_loss(
        self, emissions: Tensor, transitions: Tensor, target: Counts, bounds: Offsets
    ) -> Tensor:
        if self.vocabulary.architecture.decoder == "crf":
            return crf_loss(emissions, transitions, target, bounds)
        return softmax_loss(emissions, target)

    def _gradients(
        self, network: Network, teacher: Teacher | None, schedule: Schedule, part: MicroBatch
    ) -> tuple[float, Gradients]:
        """The tags' loss, and the gradient of the whole loss. Threads run this side by side."""
        batch = make_batch(part.units, part.lengths, self.words, self.vocabulary, self.device)
        targets = self._targets(part.paths, part.units, batch.bounds, teacher)
        emissions, states = network(batch, torch.Generator(self.device).manual_seed(part.seed))
        loss = self._tag_loss(emissions, network.transitions, targets.counts[0], batch.bounds)
        for level, own, counts in zip(
            network.inner, targets.parents, targets.counts[1:], strict=True
        ):
            transitions = level.get_parameter("transitions")
            loss = loss + self._tag_loss(level(states, own), transitions, counts, own.bounds)
        tag_loss = loss
        if self.recipe.language_loss:
            rivals = torch.from_numpy(self.words.rows[part.batch_units, 0]).to(batch.rows)
            loss = loss + self.recipe.language_loss * language_loss(network, states, batch, rivals)
        loss = loss * (_UNITS_IN_A_SENTENCE / schedule.batch_units)
        return tag_loss.item(), self._optimisers[network].gradients(loss)
