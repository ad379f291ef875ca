"""Parses e-mail messages with the standard library's `email` package.

A message is written anew from its addresses, subject, date, bodies and attachments. Other headers,
such as Received and Message-ID, are dropped, as they repeat addresses and name computers.
"""

import codecs
import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from email.headerregistry import Address
from email.message import EmailMessage
from typing import Any, NamedTuple

from vnner.formats.documents.html import HtmlFile
from vnner.formats.documents.pieces import ParsedFile, Piece, PieceKind
from vnner.formats.source import Source

# The model reads each name after one of these headings, "sender" and "recipient".
_ADDRESS_HEADERS = {
    **dict.fromkeys(("From", "Reply-To"), "Người gửi"),
    **dict.fromkeys(("To", "Cc", "Bcc"), "Người nhận"),
}
# A placeholder alone is no valid address, so it is written as a user of this reserved domain.
_PLACEHOLDER_DOMAIN = "masked.invalid"
_UTF_8 = {"charset": "utf-8"}
_WHOLE_ADDRESS = re.compile(r"(.+)@([\w.-]+)")
# Python 3.11 keeps the space between two encoded words of a name, which may cut a syllable.
_BETWEEN_ENCODED_WORDS = re.compile(r"(?<=\?=)\s+(?==\?)")


class Attachment(NamedTuple):
    name: str
    data: bytes
    encoding: str | None = None


class MailFile(ParsedFile):
    """Holds a message. Its `attachments`, which include forwarded messages, may be replaced."""

    codec = "utf-8"

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        data = source.data().removeprefix(codecs.BOM_UTF8).lstrip()
        message: Any = email.message_from_bytes(data, policy=email.policy.default)
        self._addresses = {
            header: [
                (self._add(address.display_name, heading), self._add(_spec(address)))
                for address in _addresses_in(message, header)
            ]
            for header, heading in _ADDRESS_HEADERS.items()
        }
        self._subject, self._date = self._add(message["Subject"] or ""), message["Date"]
        plain, html = message.get_body(["plain"]), message.get_body(["html"])
        self._plain = self._add("" if plain is None else self._text_of(plain))
        self._page = None if html is None else HtmlFile(source, self._text_of(html))
        if self._page:
            if any(part.get_content_subtype() == "alternative" for part in message.walk()):
                self._plain.kind = PieceKind.METADATA  # It repeats the HTML body.
            self.pieces += self._page.pieces
            self.tables, self.unread = self._page.tables, self._page.unread
        others = (part for part in _leaves(message) if part is not plain and part is not html)
        self.attachments = list(map(_attachment, others))
        self.unread["an attachment"] = len(self.attachments)

    def _add(self, text: str, heading: str = "") -> Piece:
        piece = Piece([(_without_surrogates(text), None)], heading=heading)
        if text:
            self.pieces.append(piece)
        return piece

    def _text_of(self, part: Any) -> str:
        return self.decode(_content(part), part.get_content_charset())[0]

    def write(self) -> bytes:
        message = EmailMessage(email.policy.SMTP)
        for header, pairs in self._addresses.items():
            if pairs:
                message[header] = [_address(*(p.edited_text for p in pair)) for pair in pairs]
        message["Subject"] = " ".join(self._subject.edited_text.splitlines())
        if self._date and self._date.datetime:
            message["Date"] = self._date.datetime
        # The bodies are not encoded, so that the user can check them in any editor.
        message.set_content(self._plain.edited_text, cte="8bit")
        if self._page:
            add = message.add_alternative if self._plain.text else message.set_content
            add(self._page.write().decode(), "html", cte="8bit")
        for name, data, _ in self.attachments:
            type = mimetypes.guess_type(name)[0] or ""
            if not type.startswith(("text/", "application/")):
                type = "application/octet-stream"
            message.add_attachment(data, *type.split("/"), filename=name, params=_UTF_8)
        return bytes(message)


def _leaves(part: Any) -> Iterator[Any]:
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for child in part.iter_parts():
            yield from _leaves(child)
    else:
        yield part


def _content(part: Any) -> bytes:
    if part.is_multipart():  # A forwarded message has already been parsed.
        return b"".join(map(bytes, part.get_payload()))
    if transfer := part["Content-Transfer-Encoding"]:
        # With a space or a comment after its name, the library would leave the content encoded.
        part.replace_header("Content-Transfer-Encoding", transfer.cte)
    return part.get_payload(decode=True)


def _attachment(part: Any) -> Attachment:
    extension = mimetypes.guess_extension(part.get_content_type()) or ""
    name = _without_surrogates(part.get_filename() or f"attachment{extension}")
    return Attachment(name, _content(part), part.get_content_charset())


def _without_surrogates(header: str) -> str:
    """Decodes raw UTF-8 in a header, which the parser gives as surrogates."""
    return header.encode(errors="surrogateescape").decode(errors="replace")


def _addresses_in(message: Any, header: str) -> list[Address]:
    values = [value for name, value in message.raw_items() if name.lower() == header.lower()]
    joined = _BETWEEN_ENCODED_WORDS.sub("", ", ".join(values))
    return list(message.policy.header_fetch_parse(header, joined).addresses) if values else []


def _spec(address: Address) -> str:
    is_bare = address.domain in ("", _PLACEHOLDER_DOMAIN)
    return address.username if is_bare else f"{address.username}@{address.domain}"


def _address(name: str, spec: str) -> Address:
    whole = _WHOLE_ADDRESS.fullmatch(spec)
    user, domain = whole.groups() if whole else (spec, _PLACEHOLDER_DOMAIN)
    return Address(" ".join(name.split()), user, domain)
