"""Writes Wikipedia's text in the shapes and formats that are timed."""

import csv
import gzip
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZipFile

import openpyxl
import pyarrow
import pyarrow.parquet

import vnner
from benchmarks.corpora import Corpora, sentences_in

_TOKEN = re.compile(r"\w+|\S")
_WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8") as file:
        yield from (line.rstrip("\n") for line in file)


@cache
def token_count(path: Path) -> int:
    """Counts the rows of a CoNLL file, or the words and punctuation marks of a text."""
    count = bool if path.suffix == ".conll" else lambda line: len(_TOKEN.findall(line))
    return sum(map(count, lines(path)))


def as_columns(corpora: Corpora, text: Path) -> Path:
    blocks = ("".join(f"{token} O\n" for token in _TOKEN.findall(s)) for s in sentences_in(text))
    return corpora.made(f"{text.stem}.conll", lambda: blocks)


def in_other_formats(corpora: Corpora, text: Path) -> list[Path]:
    """Writes files with a record for each line of the text, or in CoNLL-U for each sentence."""
    texts = list(lines(text))
    suffixes = (".txt.gz", ".jsonl", ".csv", ".xlsx", ".parquet", ".docx", ".conllu")
    packed, jsonl, table, workbook, parquet, word, conllu = files = [
        text.with_suffix(suffix) for suffix in suffixes
    ]
    packed.write_bytes(gzip.compress(text.read_bytes()))
    corpora.made(jsonl.name, lambda: (json.dumps({"text": t}, ensure_ascii=False) for t in texts))
    rows = [["text"], *([each] for each in texts)]
    with table.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows(rows)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append([cell.lstrip("=") for cell in row])  # or a heading would be a formula
    book.save(workbook)
    pyarrow.parquet.write_table(pyarrow.table({"text": texts}), parquet)
    body = "".join(f"<w:p><w:r><w:t>{escape(each)}</w:t></w:r></w:p>" for each in texts)
    with ZipFile(word, "w") as archive:
        root = f'<w:document xmlns:w="{_WORD_NAMESPACE}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", root)
    vnner.convert(as_columns(corpora, text), output=conllu)
    return files


def as_rules(corpora: Corpora, text: Path) -> Path:
    """Writes a word list of the text's pairs of capitalised words."""
    pairs = set(re.findall(r"\b[A-ZĐ]\w+ [A-ZĐ]\w+", text.read_text("utf-8")))
    rows = ["phrase,type", *(f"{pair},NAME" for pair in sorted(pairs))]
    return corpora.made(f"{text.stem}-rules.csv", lambda: iter(rows))
