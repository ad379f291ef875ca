"""Reads the public, unlabelled sources in a data folder as whole documents with stable ids."""

import csv
import gzip
import html
import json
import lzma
import re
import sqlite3
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import openpyxl

Texts = Iterator[tuple[str, str]]  # Each document has an id within its source, and a text.

_TOKENISER_SPACE = re.compile(r" (?=[,.;:!?)%”…])|(?<=[(“]) ")
_SPACED_QUOTATION = re.compile(r'" ([^"\n]+) "')
_MOTTO = re.compile("Độc lập ?[-–] ?Tự do")
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_MARKDOWN = re.compile(r"^[#>]+ *|\*+|`+", re.MULTILINE)
_PAGE_HEAD = re.compile(r"^(?:---\n\n)?Trang \d+$", re.MULTILINE)
_TABLE_RULE = re.compile(r"^[-| ]+$\n?", re.MULTILINE)
_HTML_BREAK = re.compile(r"<br ?/?>|</p>|</div>", re.IGNORECASE)
_HTML_TAG = re.compile(r"<[^>]*>")


def _files(folder: Path, pattern: str) -> Texts:
    if not folder.is_dir():
        raise FileNotFoundError(folder)
    for file in sorted(folder.glob(pattern)):
        yield file.relative_to(folder).as_posix(), file.read_text("utf-8")


def _cells(file: Path, *columns: str) -> Texts:
    """Yields each row of a CSV file, with a line for each of `columns`."""
    opener = gzip.open if file.suffix == ".gz" else open
    with opener(file, "rt", encoding="utf-8-sig", newline="") as stream:
        for number, row in enumerate(csv.DictReader(stream, skipinitialspace=True)):
            yield f"{file.stem}/{number}", "\n".join(row[name] or "" for name in columns)


def _sheet_column(file: Path, column: str, sheet: int = 0) -> Texts:
    heading, *rows = openpyxl.load_workbook(file, read_only=True).worksheets[sheet].values
    for number, row in enumerate(rows):
        yield str(number), str(row[heading.index(column)] or "")


def news(data: Path) -> Texts:
    """Yields articles, with the source's word segmentation and spaced punctuation undone."""
    for address, text in _files(data / "vietnews/data", "*_tokenized/*.seg"):
        text = _SPACED_QUOTATION.sub(r'"\1"', text.replace("_", " "))
        yield address, _TOKENISER_SPACE.sub("", text)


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
    posts = _sheet_column(data / "batDongSangMogi/The_Holy/result1.xlsx", "Content_post")
    yield from ((f"posts/{number}", text) for number, text in posts)
    yield from _cells(data / "BTLPtichDL/data/batdongsan.csv", "Tiêu đề", "Địa chỉ")


def jobs(data: Path) -> Texts:
    fields = ("title", "company_name", "location", "job_description", "requirements")
    for address, content in _files(data / "vietnam-job-crawler/raw_data", "*.json"):
        advertisement = json.loads(content)
        yield address, "\n".join(advertisement.get(name) or "" for name in fields)


def forum(data: Path) -> Texts:
    """Yields the posts of a forum for parents. The source writes # for a line break."""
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
    """Yields pages of companies' financial statements, with their OCR errors."""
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
    """Yields firms with their addresses and contact people."""
    columns = ("Company Name", "Address", "Phone Number", "Customer Name", "Customer Phone Number")
    file = data / "trangvang-data-crawler/data/company.csv"
    return _cells(file, *columns, "Email Address", "Website")


def judgments(data: Path) -> Texts:
    """Yields the facts of published court cases, without the benchmark's questions around them."""
    folder = data / "VN-Legal-Bench-Dataset"
    cases = {}
    for task in json.loads((folder / "data/benchmark/issue_spotting/task_1_1.json").read_bytes()):
        facts = task["question"].partition("Tình huống:")[2].rpartition("Yêu cầu: Chỉ trả về")[0]
        cases[task["refer_uid"]] = facts
    responses = folder / "model_benchmark/results/gpt-oss-120b/task_3_1/responses.json"
    for task in json.loads(responses.read_bytes()):
        facts = task["question"].removeprefix("[Tình tiết vụ án]").partition("\n\n[")[0]
        cases[task["refer_uid"]] = f"{facts}\n\n{task['explanation']}"  # The court's reasoning.
    yield from cases.items()


def stories(data: Path) -> Texts:
    """Yields the short stories of Nam Cao, and folk tales."""
    for address, text in _files(data / "truyen-ngan-nam-cao", "*-cach-mang/*.md"):
        yield address, _MARKDOWN.sub("", text).replace("--", "–")
    with closing(sqlite3.connect(data / "cotichstory/VuonCoTich/assets/vuoncotich.db")) as tales:
        for number, page in tales.execute("SELECT id, noidung FROM truyen ORDER BY id"):
            lines = _HTML_BREAK.sub("\n", " ".join(page.split()))
            yield f"tales/{number}", html.unescape(_HTML_TAG.sub("", lines))


def transfers(data: Path) -> Texts:
    """Yields the notes of bank transfers, from the published statements of a relief fund."""
    for name in ("CTTU_Vietinbank_17", "MTTQ_Agribank_9-13", "MTTQ_BIDV_10-17"):
        yield from _cells(data / f"saoke_yagi/data/output/byFile/{name}.csv.gz", "desc")


def messages(data: Path) -> Texts:
    """Yields text messages from mobile operators, banks, shops and fraudsters."""
    return _cells(data / "IE403_DoAnCuoiKy/data/dataset.csv", "content")


def addresses(data: Path) -> Texts:
    """Yields the address fields of property listings, in lower case."""
    return _sheet_column(data / "Vietnamese-Address-Parsing/address_full_0712.xlsx", "Address")


def mistyped_addresses(data: Path) -> Texts:
    """Yields the addresses of a public benchmark, which only a test set may use."""
    return _sheet_column(data / "ToanVuong-Address-Parsing/Group_22.xlsx", "text", sheet=1)


def products(data: Path) -> Texts:
    """Yields the titles of products in the 27 categories of an online marketplace."""
    for category in range(27):
        yield from _cells(data / f"shopee-crawl/data/{category:02}.csv", "product_name")


class Source(NamedTuple):
    """Describes a source of documents.

    Args:
        read: Reads its documents from the data folder.
        reserved_percent: The share of its documents that is held out for dev and test sets.
        personal: Whether it holds the names and numbers of private people.
        wrapped: Whether its lines break in mid-sentence, as in text from a PDF.
    """

    read: Callable[[Path], Texts]
    reserved_percent: int
    personal: bool = False
    wrapped: bool = False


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
        Source(judgments, 30, personal=True, wrapped=True),
        Source(stories, 25),
        Source(transfers, 100, personal=True),
        Source(messages, 100, personal=True),
        Source(addresses, 15),
        Source(mistyped_addresses, 100),
        Source(products, 15),
    )
}


def source_of(document_id: str) -> Source:
    return SOURCES[document_id.partition("/")[0]]


class Text(NamedTuple):
    """Holds a document in NFC, with Unix line breaks. Its id starts with its source's name."""

    id: str
    text: str
    reserved: bool


def read_source(data: Path, name: str) -> Iterator[Text]:
    source = SOURCES[name]
    for address, raw in source.read(data):
        if text := unicodedata.normalize("NFC", raw).replace("\r\n", "\n").strip():
            # Hashing the text puts all copies of a document on the same side of the split.
            reserved = zlib.crc32(text.encode()) % 100 < source.reserved_percent
            yield Text(f"{name}/{address}", text, reserved)
