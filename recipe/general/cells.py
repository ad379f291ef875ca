"""Generates table cells and JSON fields, which `mask` reads alone or after their headings."""

import random
import string
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from recipe.records import Record, join
from vnner.text.normal import unaccented

# These are the headings that a column of each type may have.
_HEADINGS = {
    "PER": "tên|họ tên|họ và tên|khách hàng|tên khách|người gửi|người nhận|nhân viên|bệnh nhân|"
    "tác giả|chủ hộ|họ|name|full name|customer|user|sender|author|first name|last name|from|agent",
    "PHONE": "sđt|số điện thoại|điện thoại|đt|di động|zalo|liên hệ|phone|mobile|tel|phone number",
    "EMAIL": "email|e-mail|thư điện tử|mail|liên hệ|contact",
    "URL": "url|link|website|trang web|facebook|source",
    "ID": "cccd|cmnd|số cccd|hộ chiếu|mã số thuế|mst|stk|số tài khoản|mã khách hàng|mã đơn|mã nv|"
    "mã bn|mssv|bhyt|biển số|số thẻ|id number|passport|account|order id|customer id|tax code|card",
    "DATE": "ngày|ngày sinh|năm sinh|ngày tạo|ngày cấp|hạn|date|dob|birthday|created at|time",
    "TIME": "giờ|thời gian|lúc|time",
    "MONEY": "giá|số tiền|tổng tiền|lương|price|amount|total",
    "LOC": "tỉnh|quê quán|nơi ở|địa chỉ|khu vực|city|province|address|location",
    "ORG": "công ty|đơn vị|trường|ngân hàng|company|organization|employer",
    "DOC": "số hợp đồng|số văn bản|số hiệu|contract",
}
_NUMBER_HEADINGS = (
    "stt|id|no|index|số lượng|sl|tuổi|điểm|sao|cân nặng|lượt xem|age|count|qty|rating|score|"
    "likes|page|start|end|size|version|turn"
)
_TEXT_HEADINGS = (
    "nội dung|tin nhắn|ghi chú|trạng thái|sản phẩm|loại|kênh|chức vụ|tiêu đề|mô tả|text|content|"
    "message|note|status|title|product|type|label|comment|body|role|data|meta|tags|items|intent"
)
_STATES = (
    "nam|nữ|có|không|mới|đã giao|đang giao|đã hủy|hoàn thành|chờ xử lý|đạt|tốt|khách|shop|vip|ok|"
    "done|new|open|closed|pending|paid|active|true|false|null|yes|none|n/a|user|assistant|agent|"
    "customer|bot|system|positive|negative|vi|en|web|app|chat|zalo|facebook|email|cod|tiền mặt"
)


class Cells:
    """Generates cells whose values are invented, or are mentions and records of `labelled`."""

    def __init__(self, labelled: Sequence[Record], rng: random.Random) -> None:
        self._rng = rng
        self._mentions: dict[str, list[str]] = defaultdict(list)
        for record in labelled:
            for start, end, label in record["label"]:
                self._mentions[label].append(record["text"][start:end])
        self._short = [r for r in labelled if len(r["text"]) <= 60 and "\n" not in r["text"]]
        digits, capitals = self._digits, self._capitals
        self._generators: dict[str, list[Callable[[], str]]] = {
            # A spreadsheet drops a number's leading 0.
            "PHONE": [lambda: self._pick("09|03|08|07|9|3|+849|849") + digits(8)],
            "ID": [
                lambda: digits(rng.randint(8, 16)),
                lambda: "0" + digits(11),
                lambda: (
                    capitals(rng.randint(1, 3)) + self._pick("||-") + digits(rng.randint(4, 10))
                ),
            ],
            "DATE": [lambda: f"{rng.randint(1950, 2035)}-{self._up_to(12)}-{self._up_to(28)}"],
            "TIME": [lambda: f"{self._up_to(23)}:{self._up_to(59)}:{self._up_to(59)}"],
        }

    def generate(self, count: int) -> Iterator[Record]:
        everything = "|".join([*_HEADINGS.values(), _NUMBER_HEADINGS, _TEXT_HEADINGS])
        for _ in range(count):
            label = self._rng.choice([*_HEADINGS, "PER", "PER", "ID", "PHONE"])
            yield self._field(self._pick(_HEADINGS[label]), self.entity(label))
            yield {"text": self._styled(self._pick(everything)), "label": []}
            yield self._rng.choice([self._number, self._state, self._words, self._timestamp])()

    def entity(self, label: str) -> Record:
        generators = self._generators.get(label) if self._rng.random() < 0.5 else None
        text = (
            self._rng.choice(generators)()
            if generators
            else self._rng.choice(self._mentions[label])
        )
        return {"text": text, "label": [[0, len(text), label]]}

    def _number(self) -> Record:
        text = str(int(10 ** self._rng.uniform(0, 3.2))) + self._pick("||||.0|.5")
        return self._field(self._pick(_NUMBER_HEADINGS), {"text": text, "label": []})

    def _state(self) -> Record:
        text = self._pick(_STATES)
        text = self._rng.choice([text, text.capitalize()])
        name = "giới tính|gender|sex" if text.lower() in ("nam", "nữ") else _TEXT_HEADINGS
        return self._field(self._pick(name), {"text": text, "label": []}, alone=0)

    def _words(self) -> Record:
        return self._field(self._pick(_TEXT_HEADINGS), self._rng.choice(self._short), alone=0)

    def _timestamp(self) -> Record:
        text = f"{self._generators['DATE'][0]()} {self._generators['TIME'][0]()}"
        moment = {"text": text, "label": [[0, 10, "DATE"], [11, 19, "TIME"]]}
        return self._field(self._pick(_HEADINGS["DATE"]), moment)

    def _field(self, name: str, value: Record, alone: float = 0.3) -> Record:
        heading = [] if self._rng.random() < alone else [{"text": self._styled(name), "label": []}]
        return join([*heading, value], ": ")

    def _styled(self, name: str) -> str:
        styles = [name, *2 * [name.capitalize()], name.title(), name.upper(), unaccented(name)]
        return self._rng.choice(styles)

    def _pick(self, choices: str) -> str:
        return self._rng.choice(choices.split("|"))

    def _digits(self, count: int) -> str:
        return "".join(self._rng.choices(string.digits, k=count))

    def _capitals(self, count: int) -> str:
        return "".join(self._rng.choices(string.ascii_uppercase, k=count))

    def _up_to(self, most: int) -> str:
        return f"{self._rng.randint(1, most):02}"
