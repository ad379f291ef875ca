"""Reads Rasa's markup, `[Huế](city)` or `[Huế]{"entity": "city"}`, in YAML, Markdown or lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from vnner.document import Document, Record
from vnner.errors import Place
from vnner.formats.labels import RawRecord
from vnner.formats.offsets import RawSpan, SpanLayer
from vnner.formats.source import Source
from vnner.formats.tags import clean_label

_NLU = re.compile(r"(?<![^\r\n])nlu:")
_SECTION = re.compile(r"^## *(intent|synonym|regex|lookup) *: *(.*)", re.MULTILINE)
_MARKUP = re.compile(
    r"""\[([^\[\]]+)\]
        (?: \( ([^():]+) (?: :(?:[^()]|\([^()]*\))*+ )? \)  # (type) or (type:value)
          | ( \{[^{}]*\} | \[\{[^\[\]]*\}\] ))              # an object or a list of them""",
    re.VERBOSE,
)
_TYPE_FOLLOWS = re.compile(r"""\](\([^\W\d][\w -]+(:[^()/]*)?\)|\[?\{\s*["'](entity|value)\b)""")
_LINK_FOLLOWS = re.compile(r"\]\((https?:|(?![\w .-]{2,}[):]))")

# An example's line, the kind of its section (such as `intent`), that section's name, and its text.
_Example = tuple[int, str, str, str]


def matches(source: Source) -> bool:
    sample = source.sample
    has_markup = _TYPE_FOLLOWS.search(sample) and not _LINK_FOLLOWS.search(sample)
    return bool(has_markup or _NLU.search(sample) or _SECTION.search(sample))


def read(source: Source) -> Iterator[RawRecord]:
    is_yaml = source.extension in (".yml", ".yaml") or _NLU.search(source.sample)
    for number, kind, name, marked in (_yaml_examples if is_yaml else _line_examples)(source):
        if kind != "intent":
            source.note(f"this belongs to a {kind}, is not an example, and is left out.", number)
        elif (spans := _spans(marked)) is None:
            remedy = 'Write [Huế](city) or [Huế]{"entity": "city"}'
            source.fault(f"this markup is broken. {remedy}.", number)
        else:
            text, record = _MARKUP.sub(r"\1", marked), Record({"intent": name}) if name else None
            document = Document(text, place=Place(source.name, number), record=record)
            yield RawRecord(document, {"the markup": SpanLayer(spans)})


def _spans(marked: str) -> list[RawSpan] | None:
    """Returns the spans in the text without its markup, or None if the markup is broken."""
    spans, removed = [], 0
    for match in _MARKUP.finditer(marked):
        text, label, objects = match.groups("")
        start, listed = match.start() - removed, f"[{objects.strip('[]')}]"
        try:
            labels = [label] if label else [each["entity"] for each in json.loads(listed)]
            spans += [RawSpan(start, start + len(text), clean_label(label)) for label in labels]
        except (ValueError, LookupError, TypeError, AttributeError):
            return None
        removed += len(match[0]) - len(text)
    return None if re.search(r"\][({]", _MARKUP.sub("", marked)) else spans


def _line_examples(source: Source) -> Iterator[_Example]:
    kind, name = "intent", ""
    for number, line in source.lines(blanks=False):
        if heading := _SECTION.match(line):
            kind, name = heading[1], heading[2].strip()
        elif line := re.sub(r"^\s*[-*+]\s|<!--[^<]*-->", "", line).strip():
            is_heading = re.match(r"```|#+ ", line)
            yield number, "heading or code fence" if is_heading else kind, name, line


def _yaml_examples(source: Source) -> Iterator[_Example]:
    import yaml

    if not _NLU.search(text := source.text()):
        source.note("this YAML file has no `nlu` and is left out. For text, give `--from text`.")
        return
    seen = set[yaml.Node]()

    def value(node: yaml.Node, kind: type = object) -> Any:
        # Aliases can make a few bytes stand for gigabytes.
        if node in seen or not isinstance(node.value, kind):
            message = "this is an alias, or is not what Rasa expects here. Write it out."
            raise source.error(message, node.start_mark.line + 1)
        seen.add(node)
        return node.value

    def fields(node: yaml.Node) -> dict[str, yaml.Node]:
        return {key.value: child for key, child in value(node, list)}

    try:
        # Nodes know their lines, which loaded values do not.
        for item in map(fields, value(fields(yaml.compose(text, yaml.BaseLoader))["nlu"])):
            [kind] = item.keys() & {"intent", "synonym", "regex", "lookup"}
            name, examples = value(item[kind], str), item.get("examples")
            if examples and isinstance(examples.value, str):
                # Rasa skips a line that does not start with a dash, such as a comment.
                lines = enumerate(value(examples).split("\n"), examples.start_mark.line + 2)
                for number, line in [(n, line.strip()) for n, line in lines if line.strip(" -")]:
                    own_kind = kind if line.startswith("-") else "line without a dash"
                    yield number, own_kind, name, line[1:].strip()
            elif examples:
                for node in value(examples):
                    node = node if isinstance(node.value, str) else fields(node)["text"]
                    yield node.start_mark.line + 1, kind, name, value(node, str).strip()
    except (yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError, RuntimeError) as e:
        mark, problem = getattr(e, "problem_mark", None), getattr(e, "problem", "it is not Rasa's")
        message = f"this YAML cannot be read: {problem}. List each `intent` with its `examples`."
        raise source.error(message, mark.line + 1 if mark else 0) from None
