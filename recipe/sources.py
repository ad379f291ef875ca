"""The public, unlabelled text in a data folder, as whole documents with stable ids."""

import csv
import json
import lzma
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import openpyxl

Texts = Iterator[tuple[str, str]]  # each document's address within its source, and its text

_SPACE_THAT_PRINT_LACKS = re.compile(r" (?=[,.;:!?)%”…])|(?<=[(“]) ")
_SPACED_QUOTATION = re.compile(r'" ([^"\n]+) "')
_MOTTO = re.compile("Độc lập ?[-–] ?Tự do")
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_MARKDOWN = re.compile(r"^[#>]+ *|\*+|`+", re.MULTILINE)
_PAGE_HEAD = re.compile(r"^(?:---\n\n)?Trang \d+$", re.MULTILINE)
_TABLE_RULE = re.compile(r"^[-| ]+$\n?", re.MULTILINE)


def _files(folder: Path, pattern: str) -> Texts:
    if not folder.is_dir():
        raise FileNotFoundError(folder)
    for file in sorted(folder.glob(pattern)):
        yield file.relative_to(folder).as_posix(), file.read_text("utf-8")


def _cells(file: Path, *columns: str) -> Texts:
    with file.open(encoding="utf-8-sig", newline="") as stream:
        for number, row in enumerate(csv.DictReader(stream, skipinitialspace=True)):
            yield f"{file.stem}/{number}", "\n".join(row[name] or "" for name in columns)


def news(data: Path) -> Texts:
    """As printed: the source's word segmentation and spaced punctuation are undone."""
    for address, text in _files(data / "vietnews/data", "*_tokenized/*.seg"):
        text = _SPACED_QUOTATION.sub(r'"\1"', text.replace("_", " "))
        yield address, _SPACE_THAT_PRINT_LACKS.sub("", text)


def web(data: Path) -> Texts:
    for address, text in _files(data / "ViWikiSum/source", "*/*.txt"):
        yield address, text.partition("content:")[2]


def wikipedia(data: Path) -> Texts:
    with lzma.open(data / "viwiki/articles.jsonl.xz", "rt", encoding="utf-8") as lines:
        for article in map(json.loads, lines):
            yield article["id"], article["text"]


def laws(data: Path) -> Texts:
    with lzma.open(data / "laws/laws.txt.xz", "rt", encoding="utf-8") as lines:
        documents = ("".join(run) for blank, run in groupby(lines, str.isspace) if not blank)
        for number, text in enumerate(documents):
            yield str(number), text


def papers(data: Path) -> Texts:
    for address, text in _files(data / "diepxuan.github.io/van-ban", "**/*.md"):
        if _MOTTO.search(text) and not address.startswith("crawled/"):
            yield address, _MARKDOWN.sub("", _FRONT_MATTER.sub("", text))


def social(data: Path) -> Texts:
    for name in ("Span_Extraction_based_version/train", "Span_Extraction_based_version/dev"):
        yield from _cells(data / f"ViHOS/data/{name}.csv", "content")
    yield from _cells(data / "ViHOS/data/Test_data/test.csv", "content")
    yield from _cells(data / "vnexpress-comments-crawler/comments.csv", "content")


def reviews(data: Path) -> Texts:
    for address, lines in _files(data / "UIT-ViSD4SA/data", "*.jsonl"):
        for number, line in enumerate(lines.strip().split("\n")):
            yield f"phones/{address}/{number}", json.loads(line)["text"]
    yield from _cells(data / "pchihieuu-data/comments_data_ncds.csv", "content")
    restaurants = (data / "foody-sentiment-analysis/data/data_desc.txt").read_text("utf-8")
    for number, text in enumerate(restaurants.split("\n")):
        yield f"restaurants/{number}", text


def listings(data: Path) -> Texts:
    book = openpyxl.load_workbook(data / "batDongSangMogi/The_Holy/result1.xlsx", read_only=True)
    heading, *rows = book.worksheets[0].values
    for number, row in enumerate(rows):
        yield f"posts/{number}", str(row[heading.index("Content_post")] or "")
    yield from _cells(data / "BTLPtichDL/data/batdongsan.csv", "Tiêu đề", "Địa chỉ")


def jobs(data: Path) -> Texts:
    fields = ("title", "company_name", "location", "job_description", "requirements")
    for address, content in _files(data / "vietnam-job-crawler/raw_data", "*.json"):
        advertisement = json.loads(content)
        yield address, "\n".join(advertisement.get(name) or "" for name in fields)


def forum(data: Path) -> Texts:
    """Parents' small advertisements and wedding advice; a # in a post stands for a line end."""
    for name in ("items.csv~", "f630.csv", "f630_1.csv", "f630_4.csv", "f2923.csv"):
        with (data / "scrapy-webtretho" / name).open(encoding="utf-8", newline="") as stream:
            for number, row in enumerate(csv.DictReader(stream, delimiter="#")):
                yield f"{Path(name).stem}/{number}", row["post_body"].replace("#", "\n")


def customers(data: Path) -> Texts:
    return _cells(data / "TGDD-Spark-NLP/Crawl-data/data.csv", "Content_comment")


def comments(data: Path) -> Texts:
    for folder in ("duy/FilteredDetails", "huy", "thien", "thinh"):
        for address, content in _files(data / "principle_BD" / folder, "*.json"):
            for number, comment in enumerate(json.loads(content)):
                yield f"{folder}/{address}/{number}", comment.get("text") or ""


def scans(data: Path) -> Texts:
    """Companies' published accounts, a page at a time, with the recogniser's mistakes."""
    folder = data / "fintech/BaoCaoTaiChinh/ExtractBaoCaoTaiChinh/test"
    for address, text in _files(folder, "**/*_1_5_1.md"):
        for number, page in enumerate(_PAGE_HEAD.split(text)):
            yield (
                f"{address}/{number}",
                _TABLE_RULE.sub("", _MARKDOWN.sub("", page.replace("\\", ""))),
            )


def adverts(data: Path) -> Texts:
    return _cells(data / "KLTN-coliving/phongtro123_update.csv", "title", "address", "description")


def recent_news(data: Path) -> Texts:
    for address, content in _files(data / "TuoiTreSearchEngine/data", "*.json"):
        article = json.loads(content)
        yield address, "\n".join(article[name] for name in ("title", "description", "content"))


def directory(data: Path) -> Texts:
    """Firms with their addresses, and the person to call."""
    columns = ("Company Name", "Address", "Phone Number", "Customer Name", "Customer Phone Number")
    file = data / "trangvang-data-crawler/data/company.csv"
    return _cells(file, *columns, "Email Address", "Website")


class Source(NamedTuple):
    read: Callable[[Path], Texts]
    reserved_percent: int  # of its documents, which only ever measure a model
    personal: bool = False  # whether private people's names and numbers stand in it


SOURCES = {
    source.read.__name__: source
    for source in (
        Source(news, 1),
        Source(web, 1),
        Source(wikipedia, 0),
        Source(laws, 0),
        Source(papers, 50),
        Source(social, 25, personal=True),
        Source(reviews, 15, personal=True),
        Source(listings, 15, personal=True),
        Source(jobs, 5, personal=True),
        Source(forum, 15, personal=True),
        Source(customers, 15, personal=True),
        Source(comments, 15, personal=True),
        Source(scans, 15),
        Source(adverts, 15, personal=True),
        Source(recent_news, 15),
        Source(directory, 15, personal=True),
    )
}


class Text(NamedTuple):
    id: str  # source/address
    text: str  # in NFC, with \n for each line end
    reserved: bool


def read_source(data: Path, name: str) -> Iterator[Text]:
    source = SOURCES[name]
    for address, raw in source.read(data):
        if text := unicodedata.normalize("NFC", raw).replace("\r\n", "\n").strip():
            # By the text, so that a document's copies all fall on one side.
            reserved = zlib.crc32(text.encode()) % 100 < source.reserved_percent
            yield Text(f"{name}/{address}", text, reserved)
