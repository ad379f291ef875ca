"""Invents phone numbers, e-mail addresses and URLs in more forms than the labelled text has."""

import random
import re
import string

from recipe.names import Names
from recipe.records import Record, rewrite
from vnner.text.normal import unaccented

# Each # is a digit, and each _ is a separator, which is the same throughout one number.
_PHONES = (
    "09##_###_###|03##_###_###|08#_###_####|07##_##_##_##|09#_####_###|05########|0#_##_##_##_##|"
    "+84_9##_###_###|+84_3#_###_####|+849########|(+84)_9##_###_###|(+84) 2# 3###_####|"
    "84_9##_###_###|+84 (0) 9##_###_###|(02#)_3###_####|(02##)_3###_###|02#_3###_####|"
    "02##_3_###_###|1900_####|1800_####|1900_##_##_##|09##_###_xxx|09xx######|03##_***_###|"
    "O9##_###_###|01###_###_###|+1_###_###_####|+81_#0_####_####"
)
_HOSTS = "gmail.com|gmail.com|yahoo.com|yahoo.com.vn|hotmail.com|outlook.com|icloud.com|Gmail.com"
_SITES = "facebook.com|fb.com|zalo.me|youtu.be|bit.ly|shopee.vn|tiktok.com|forms.gle|t.me"
_ENDINGS = "vn|com|com.vn|edu.vn|gov.vn|net|org|info|io|co.uk|co.jp|org.vn|example"


class Contacts:
    """Swaps the PHONE, EMAIL and URL mentions of records for invented ones."""

    def __init__(self, names: Names, rng: random.Random) -> None:
        self._names, self._rng = names, rng

    def swap(self, record: Record) -> Record:
        makers = {"PHONE": self._phone, "EMAIL": self._email, "URL": self._url}
        return rewrite(record, lambda text, label: makers[label]() if label in makers else text)

    def _phone(self) -> str:
        form = self._pick(_PHONES).replace("_", self._pick(" | |.|-|"))
        return re.sub("#", lambda _: self._rng.choice(string.digits), form)

    def _email(self) -> str:
        account = "".join(self._word() + self._pick("||.|.|_|_|-|+") for _ in self._repeats(3))
        host = self._pick(_HOSTS) if self._rng.random() < 0.5 else self._domain()
        return f"{account}{self._word()}{self._pick('||92|2001|.68|_01')}@{host}"

    def _url(self) -> str:
        host = self._pick(_SITES) if self._rng.random() < 0.4 else self._domain()
        steps = [
            "-".join(self._word() for _ in range(1 + len(self._repeats(4))))
            for _ in self._repeats(3)
        ]
        code = "".join(self._rng.choices(string.ascii_letters + string.digits, k=7))
        last = self._pick(f"||.html|/{code}|?id={code}|?p=12&ref={code}|#{self._word()}")
        start = self._pick("https://|https://www.|http://|www.|")
        return start + "/".join([host, *steps]) + last * bool(steps)

    def _domain(self) -> str:
        name = self._word() + self._pick("||-|.") + self._word()
        return f"{name}.{self._pick(_ENDINGS)}"

    def _word(self) -> str:
        if self._rng.random() < 0.3:
            return "".join(self._rng.choices(string.ascii_lowercase, k=self._rng.randint(1, 6)))
        return unaccented(self._names.invented(1)).lower()

    def _repeats(self, fewer_than: int) -> range:
        return range(self._rng.randrange(fewer_than))

    def _pick(self, choices: str) -> str:
        return self._rng.choice(choices.split("|"))
