"""A self-contained page of highlighted text, a paragraph for each record."""

from collections.abc import Iterable
from typing import TextIO

from vnner.document import Document
from vnner.formats.options import WriteOptions
from vnner.highlight import STYLE, highlight_entities

_HEAD = f"""\
<!doctype html>
<html lang="vi">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>vnner</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ max-width: 56rem; margin: 2rem auto; padding: 0 1rem; font-family: system-ui, sans-serif; }}
{STYLE}</style>
</head>
<body>
"""


def write(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    out.write(_HEAD)
    for document in documents:
        out.write(highlight_entities(document.text, document.entities) + "\n")
    out.write("</body>\n</html>\n")
