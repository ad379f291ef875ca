"""Rasa's inline markup, `[Huế](city)` or `[Huế]{"entity": "city"}`: in YAML, Markdown or lines."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from vnner.document import Document, Record
from vnner.errors import DataError, Place
from vnner.formats.layers import Entry, Layer, as_given
from vnner.formats.offsets import Claim
from vnner.formats.source import Source
from vnner.formats.tags import clean_label

_YAML = re.compile(r"^nlu:\s*(#.*)?$|^(stories|rules):\s+- (story|rule):", re.MULTILINE)
_SECTION = re.compile(r"^## *(intent|synonym|regex|lookup) *: *(.*)", re.MULTILINE)
_MARKUP = re.compile(r"\[([^\[\]]+)\](?:\(([^():]+)(?::[^()]*)?\)|(\{[^{}]*\}|\[\{[^\[\]]*\}\]))")
_ENTITY = re.compile(r"""["']entity["']\s*:\s*["']([^"']+)""")
# What follows the text of an entity, and what follows that of a Markdown link.
_TYPE_FOLLOWS = re.compile(r"""\](\([^\W\d][\w -]+(:[^()/]*)?\)|\[?\{\s*["'](entity|value)\b)""")
_NO_TYPE = re.compile(r"\]\((https?:|(?![\w .-]{2,}[):]))")


def fits(sample: str) -> bool:
    has_markup = _TYPE_FOLLOWS.search(sample) and not _NO_TYPE.search(sample)
    return bool(has_markup or _YAML.search(sample) or _SECTION.search(sample))


def read(source: Source, _: None) -> Iterator[Entry]:
    examples = _yaml_examples if _YAML.search(source.sample) else _line_examples
    for number, section, name, marked in examples(source):
        if section != "intent":
            source.note(f"this belongs to a {section}, is no example, and is left out.", number)
            continue
        text, place = _MARKUP.sub(r"\1", marked), Place(source.name, number)
        record = Record({"intent": name}, "text") if name else None
        yield Document(text, place=place, record=record), partial(_layers, marked)


def _layers(marked: str) -> list[Layer]:
    claims, removed = [], 0
    for match in _MARKUP.finditer(marked):
        start, labels = (
            match.start() - removed,
            [match[2]] if match[2] else _ENTITY.findall(match[3]),
        )
        claims += [Claim(start, start + len(match[1]), clean_label(n)) for n in labels or [""]]
        removed += len(match[0]) - len(match[1])
    if re.search(r"\][({]", _MARKUP.sub("", marked)):
        raise DataError('this markup is broken. Write [Huế](city) or [Huế]{"entity": "city"}.')
    return [Layer("the markup", claims, claims=as_given)]


def _line_examples(source: Source) -> Iterator[tuple[int, str, str, str]]:
    """Each example's line, its section (such as `intent`), that one's name, and its markup."""
    section, name = "intent", ""
    for number, line in source.lines(blanks=False):
        if heading := _SECTION.match(line):
            section, name = heading[1], heading[2].strip()
        elif line := re.sub(r"^\s*[-*+]\s|<!--[^<]*-->", "", line).strip():
            is_heading = re.match(r"```|#+ ", line)
            yield number, "heading or code fence" if is_heading else section, name, line


def _yaml_examples(source: Source) -> Iterator[tuple[int, str, str, str]]:
    import yaml

    def fields(node: Any) -> dict[str, Any]:
        return {key.value: value for key, value in node.value}

    try:
        # Nodes, unlike loaded values, know their lines.
        parts = fields(yaml.compose(source.text(), yaml.BaseLoader))
        if "nlu" not in parts:
            yield 0, "dialogue", "", ""
            return
        for item in map(fields, dict.fromkeys(parts["nlu"].value)):
            [section] = item.keys() & {"intent", "synonym", "regex", "lookup"}
            examples = item["examples"].value if "examples" in item else ""
            if isinstance(examples, str):
                first = item.get("examples", item[section]).start_mark.line + 2
                lines = list(enumerate(examples.split("\n"), first))
            else:
                nodes = [e if isinstance(e.value, str) else fields(e)["text"] for e in examples]
                lines = [(node.start_mark.line + 1, node.value) for node in nodes]
            for number, line in lines:
                if text := re.sub(r"^\s*-\s", "", line).strip():
                    is_comment = line.lstrip().startswith("# ")
                    yield (
                        number,
                        "comment" if is_comment else section,
                        str(item[section].value),
                        text,
                    )
    except (yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError, RuntimeError) as e:
        mark, problem = getattr(e, "problem_mark", None), getattr(e, "problem", "it is not Rasa's")
        message = f"this YAML cannot be read: {problem}. List each `intent` with its `examples`."
        raise source.error(message, mark.line + 1 if mark else 0) from None
