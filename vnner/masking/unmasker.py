"""Puts the hidden texts back in place of their placeholders."""

import re
from collections.abc import Iterable, Iterator

from vnner.masking.key import PlaceholderKey
from vnner.masking.passages import Passage, Replacement, Rewriter

# Most texts have no placeholder, and this is far quicker to search for than a whole one.
_END_OF_PLACEHOLDER = re.compile(r"_\d|\](?<=[\d \\]\])")


def find_placeholders(text: str, labels: Iterable[str]) -> Iterator[Replacement]:
    r"""Yields each placeholder of these types, with its standard form in upper case as the text.

    A language model may write `[PER_1]` as `PER_1`, `[Per 1]` or, in Markdown, `\[PER\_1\]`.
    """
    if not _END_OF_PLACEHOLDER.search(text):
        return
    names = "|".join(re.escape(label).replace("_", r"\\?_") for label in sorted(labels)) or "PER"
    in_brackets = rf"\\?\[ ?(?i:({names}))(?:\\?_|[ -])?(\d{{1,9}}) ?\\?\]"
    bare = rf"(?<![^\W_])({names})\\?_(\d{{1,9}})(?![^\W_])"
    for match in re.finditer(f"{in_brackets}|{bare}", text):
        label, number = filter(None, match.groups())
        yield Replacement(*match.span(), f"[{label}_{int(number)}]".replace("\\", "").upper())


class Unmasker(Rewriter):
    """Restores the placeholders of a key.

    Attributes:
        unknown: The placeholders met so far that the key lacks. They are left as they are.
    """

    def __init__(self, key: PlaceholderKey) -> None:
        self._texts = {placeholder.upper(): text for placeholder, text in key.texts.items()}
        self._labels = list(key.last_numbers)
        self.unknown: set[str] = set()

    def replacements(self, passages: Iterable[Passage]) -> Iterator[list[Replacement]]:
        for passage in passages:
            found = list(find_placeholders(passage.text, self._labels))
            self.unknown.update(name for _, _, name in found if name not in self._texts)
            known = ((a, b, self._texts[name]) for a, b, name in found if name in self._texts)
            if part := passage.name_part:
                known = ((a, b, " ".join(text.split()[slice(*part)])) for a, b, text in known)
            yield list(map(Replacement._make, known))
