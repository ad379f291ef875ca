"""Decides what to hide in each passage taken alone. Unlike tagging, it prefers recall."""

import re
from typing import NamedTuple

from vnner.arguments import type_names
from vnner.document import Document
from vnner.errors import UsageError, listed, quoted
from vnner.masking.escapes import JoinedPassages
from vnner.masking.passages import Extent, Mention, Passage
from vnner.masking.patterns import find_patterns, widen
from vnner.masking.personal import IMPERSONAL_TYPES, PERSONAL, personal_mentions
from vnner.masking.plain_names import is_name_syllable
from vnner.masking.words import is_mid_sentence
from vnner.tagging.base_tagger import BaseTagger
from vnner.tagging.combination import Types
from vnner.tagging.span_arrays import FORBIDDEN_TYPE

# A bonus is added to the log odds of a type, so that masking finds more than tagging does. It is
# smaller where a miss says less about a person. These were chosen on the dev sets of real text.
_BONUSES = {"PER": 4.0, "HOUSE": 1.5} | dict.fromkeys(IMPERSONAL_TYPES, 1.0)
_DEFAULT_BONUS = 4.5
_CAPITALISED_NAME_BONUS = 6.0
_MAX_FIELD_LENGTH = 60  # A longer value is read without its heading.
# Legal papers call the parties `Bên A` and `Bên B`, and spell numbers out, as in `06 (sáu)`.
_NUMBER_WORD = "một|mốt|hai|ba|bốn|tư|năm|lăm|sáu|bảy|tám|chín|mười|mươi"
_LEGAL_FORMULAS = (
    re.compile(r"[Bb](?:ên|ÊN|en|EN)[ \n]+[A-D]\b(?! [A-ZĐ][a-zà-ỹ])\.?"),
    re.compile(rf"\((?<=\d \()(?i:(?:{_NUMBER_WORD}) ?){{1,3}}\)"),
)


class Detections(NamedTuple):
    """Holds what was found in one batch."""

    hidden: list[Mention]
    guesses: list[Mention]  # people who are hidden unless they lie inside a kept entity
    kept: list[Extent]  # entities of the types that are not hidden
    spared: list[Extent]  # text that is never hidden, such as a match of a rule of type O
    possible_names: set[int]  # the starts of people who are too unlikely to hide on their own


class MentionFinder:
    """Finds mentions with a tagger's models and rules, and with built-in patterns.

    Attributes:
        labels: The types of which every mention is hidden.
        field_labels: Those, and the types that a heading such as `Năm sinh` makes personal.
    """

    def __init__(self, tagger: BaseTagger, types: Types, paragraphs: bool) -> None:
        for name in tagger.columns:
            raise UsageError(f"the model needs the extra column {name}. Train it without --column.")
        names = tagger.labels if types is None else type_names(types)
        for name in sorted(set(names) - {PERSONAL, *tagger.labels}):
            choices = f"Choose from {listed([PERSONAL, *tagger.labels])}"
            raise UsageError(
                f"--types names {quoted(name)}, which no model or rule finds. {choices}."
            )
        self._tagger, self._paragraphs = tagger, paragraphs
        self._is_personal = PERSONAL in names and PERSONAL not in tagger.labels
        personal = set(tagger.labels) - IMPERSONAL_TYPES - {"HOUSE"} if self._is_personal else ()
        self.labels = frozenset(tagger.labels).intersection([*names, *personal])
        wanted = tagger.labels if self._is_personal else self.labels
        self.field_labels = self.labels | {"DATE", "HOUSE"}.intersection(wanted)
        self._bonuses = [{label: _BONUSES.get(label, _DEFAULT_BONUS) for label in wanted}]
        if "PER" in wanted:
            self._bonuses.append({"PER": _CAPITALISED_NAME_BONUS})

    def find(self, batch: JoinedPassages) -> Detections:
        found = Detections([], [], [], [], set())
        mentions = self._candidates(batch, found)
        mentions += [each for each in find_patterns(batch.text) if each.label in self.labels]
        hidden = {each for each in mentions if each.label in self.labels}
        if self._is_personal:
            hidden.update(personal_mentions(batch, sorted(mentions)))
        for passage, text, start in zip(batch.passages, batch.texts, batch.starts, strict=False):
            if passage.label and text.strip():
                found.hidden.append(Mention(start, start + len(text), passage.label))
        found.hidden.extend(widen(batch.text, each) for each in mentions if each in hidden)
        found.kept.extend(each[:2] for each in mentions if each.confident and each not in hidden)
        for formula in _LEGAL_FORMULAS:
            found.spared.extend(match.span() for match in formula.finditer(batch.text))
        return found

    def _candidates(self, batch: JoinedPassages, found: Detections) -> list[Mention]:
        """Returns the tagger's mentions, and adds its other spans to `found`."""
        documents = [Document(text, paragraphs=self._paragraphs) for text in batch.texts]
        spans = self._tagger.candidates(
            documents, list(map(_prefix, batch.passages)), self._bonuses
        )
        columns = (spans.starts, spans.ends, spans.types, -spans.scores)
        mentions, labels = [], self._tagger.labels
        for start, end, number, bonus in zip(*(each.tolist() for each in columns), strict=True):
            if number < 0:
                (found.spared if number == FORBIDDEN_TYPE else found.kept).append((start, end))
            elif bonus and labels[number] == "PER" and not _is_name(batch.text, start, end, bonus):
                if bonus < _CAPITALISED_NAME_BONUS:
                    found.possible_names.add(start)
            elif bonus == _CAPITALISED_NAME_BONUS and labels[number] == "PER":
                found.guesses.append(Mention(start, end, "PER", confident=False))
            else:
                mentions.append(Mention(start, end, labels[number], confident=not bonus))
        return mentions


def _prefix(passage: Passage) -> str | None:
    """Returns what the models read before a passage, since `Tên: Mai` says more than `Mai`."""
    text, is_prose, heading, label, _ = passage
    if label or not is_prose:
        return None
    if heading.strip() and max(len(heading), len(text)) <= _MAX_FIELD_LENGTH:
        return " ".join(heading.split()) + ": "
    return ""


def _is_name(text: str, start: int, end: int, bonus: float) -> bool:
    """Says whether a low-confidence person is a name. A capital in mid-sentence is evidence."""
    span, is_likely = text[start:end], bonus < _CAPITALISED_NAME_BONUS
    if span.lower() == span:
        return is_likely and span.islower() and len(span) > 1
    if is_mid_sentence(text, start) or not span[1:].islower():
        return True
    return is_likely and (" " in span or is_name_syllable(span))
