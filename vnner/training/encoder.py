"""Fine-tunes a Hugging Face encoder to tag each word by its first subword."""

import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy

from vnner.errors import ModelError, Place
from vnner.formats.progress import Progress, ignore_progress
from vnner.training.fast_cpu import fastest_dtype
from vnner.training.trainer import linear_warmup_decay

Sentences = Sequence[Sequence[str]]

_STEPS, _MIN_EPOCHS, _MAX_EPOCHS = 450, 3, 20  # By default, the epochs aim at this many steps.
_MAX_WINDOW = 256  # A longer sentence is read in several windows.
_MAX_WORD = 12  # The rest of a word with more subwords is not read.
_PADDING = 4  # torch compiles bfloat16 code for each shape, so lengths are rounded up to this.


class _Window(NamedTuple):
    """A window is a run of words from one sentence, as the encoder reads them."""

    ids: list[int]  # the subwords, between the tokeniser's start and end marks
    first_subwords: list[int]  # [words]: positions in `ids`
    first_word: int  # counted over all sentences


class Encoder:
    """An encoder is a pretrained transformer with a linear layer that scores `tags` tags.

    Args:
        name: A model's name on the Hugging Face Hub, or a folder.
        tags: The number of tags.
        device: By default, a GPU if there is one.
        config: Changes to the model's configuration, such as `num_hidden_layers`.
    """

    def __init__(
        self, name: str | Path, tags: int, device: torch.device | None = None, **config: Any
    ) -> None:
        import transformers  # It is an extra, and slow to import.

        self.device = device or torch.device("cuda" if torch.cuda.is_available() else "cpu")
        # By default it prints a table of the new layer's weights, and bars even in a log file.
        transformers.logging.set_verbosity_error()
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, add_prefix_space=True, trust_remote_code=False
            )
            if len(self.tokenizer) <= len(self.tokenizer.all_special_ids) + 1:
                raise ValueError("it has no tokeniser")  # transformers has made an empty one.
            self.network = transformers.AutoModelForTokenClassification.from_pretrained(
                name,
                num_labels=tags,
                ignore_mismatched_sizes=True,  # It may have been fine-tuned on other tags.
                dtype=torch.float32,
                trust_remote_code=False,
                **config,
            ).to(self.device)
        except Exception as error:  # transformers raises many kinds, with no common base.
            reason = str(error).strip().partition("\n")[0]
            raise ModelError(
                f"this cannot be opened as an encoder ({reason}). Give the name or folder of a "
                "Hugging Face model that needs no code of its own.",
                Place(str(name)),
            ) from error
        # The embeddings are most of the weights, and a few labels cannot improve them.
        self.network.get_input_embeddings().requires_grad_(False)
        self.trainable = {n: p for n, p in self.network.named_parameters() if p.requires_grad}

    def fine_tune(
        self,
        sentences: Sentences,
        tags: Sequence[NDArray[np.int64]],
        *,
        epochs: int | None = None,
        learning_rate: float | None = None,
        batch_subwords: int = 320,
        seed: int = 0,
        progress: Progress = ignore_progress,
    ) -> None:
        """Trains on the sentences' words and their tags, with AdamW and a linear schedule."""
        torch.manual_seed(seed)
        random = np.random.default_rng(seed)
        windows, gold = list(self._windows(sentences)), torch.from_numpy(np.concatenate(tags))
        epoch_steps = sum(len(window.ids) for window in windows) / batch_subwords
        epochs = epochs or min(max(round(_STEPS / epoch_steps), _MIN_EPOCHS), _MAX_EPOCHS)
        steps = []
        for _ in range(epochs):
            batches = _batches(windows, batch_subwords, random.uniform(1, 1.2, len(windows)))
            steps += [batches[number] for number in random.permutation(len(batches))]

        # A deeper encoder needs a lower rate: about 8e-5 for 12 layers, and 4e-5 for 24.
        learning_rate = learning_rate or 1e-3 / self.network.config.num_hidden_layers
        pretrained = set(self.network.base_model.parameters())
        body = [p for p in self.trainable.values() if p in pretrained]
        head = [p for p in self.trainable.values() if p not in pretrained]
        groups = [{"params": body, "lr": learning_rate}, {"params": head, "lr": 1e-3}]
        optimiser = torch.optim.AdamW(groups, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: linear_warmup_decay(step / len(steps), warmup=0.1)
        )
        self.network.train()
        for step, batch in enumerate(steps):
            words, scores = self._scores(batch)
            cross_entropy(scores, gold[words].to(self.device)).backward()
            torch.nn.utils.clip_grad_norm_(self.trainable.values(), 1.0, foreach=True)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            progress(step / len(steps))

    @torch.no_grad()
    def log_probabilities(
        self, sentences: Sentences, progress: Progress = ignore_progress
    ) -> list[NDArray[np.float32]]:
        """Returns [words, tags] for each sentence."""
        self.network.eval()
        ends = np.cumsum([len(sentence) for sentence in sentences])
        result = np.empty((ends[-1], self.network.config.num_labels), np.float32)
        batches = _batches(list(self._windows(sentences)), subwords=1024)
        with self._autocast():  # One context around all batches converts the weights only once.
            for number, batch in enumerate(batches):
                words, scores = self._scores(batch)
                result[words] = scores.log_softmax(dim=1).numpy(force=True)
                progress(number / len(batches))
        return np.split(result, ends[:-1])

    def save(self, folder: str | Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _windows(self, sentences: Sentences) -> Iterator[_Window]:
        """Tokenises each distinct word alone, so the tokeniser need not give offsets."""
        distinct = list(dict.fromkeys(chain.from_iterable(sentences)))
        encoded = self.tokenizer(distinct, add_special_tokens=False, verbose=False)["input_ids"]
        unknown = [self.tokenizer.unk_token_id or 0]
        subwords = {w: ids[:_MAX_WORD] or unknown for w, ids in zip(distinct, encoded, strict=True)}
        marks = self.tokenizer("")["input_ids"]
        start_mark, end_mark = marks[:-1], marks[-1:]
        # RoBERTa and its relatives count positions from 2.
        positions = getattr(self.network.config, "max_position_embeddings", _MAX_WINDOW) - 2
        room = min(positions, _MAX_WINDOW) - len(end_mark) - _PADDING
        number = 0
        for sentence in filter(None, sentences):
            window = _Window([*start_mark], [], number)
            for word in sentence:
                if len(window.ids) + len(subwords[word]) > room:
                    yield window._replace(ids=window.ids + end_mark)
                    window = _Window([*start_mark], [], number)
                window.first_subwords.append(len(window.ids))
                window.ids.extend(subwords[word])
                number += 1
            yield window._replace(ids=window.ids + end_mark)

    def _scores(self, batch: list[_Window]) -> tuple[list[int], Tensor]:
        """Returns the numbers of the batch's words, and their scores [words, tags]."""
        width = max(len(window.ids) for window in batch)
        ids = torch.full((len(batch), width + -width % _PADDING), self.tokenizer.pad_token_id or 0)
        mask = torch.zeros_like(ids)
        words, rows, columns = list[int](), list[int](), list[int]()
        for row, (own, first_subwords, first_word) in enumerate(batch):
            ids[row, : len(own)], mask[row, : len(own)] = torch.tensor(own), 1
            words += range(first_word, first_word + len(first_subwords))
            rows += [row] * len(first_subwords)
            columns += first_subwords
        with self._autocast():
            output = self.network(ids.to(self.device), attention_mask=mask.to(self.device))
        return words, output.logits[rows, columns].float()

    def _autocast(self) -> torch.autocast:
        if self.device.type == "cuda":
            is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            is_fast = fastest_dtype() == torch.bfloat16
        return torch.autocast(self.device.type, torch.bfloat16, enabled=is_fast)


def _batches(
    windows: list[_Window], subwords: int, jitter: NDArray[np.float64] | float = 1.0
) -> list[list[_Window]]:
    """Groups windows of similar length. `jitter` scales the lengths, so that the groups vary."""
    lengths = np.array([len(window.ids) for window in windows])
    order, batches = (-lengths * jitter).argsort(kind="stable"), []
    while len(order):
        size = max(round(subwords / lengths[order[0]]), 1)
        batches.append([windows[number] for number in order[:size]])
        order = order[size:]
    return batches
