"""E-mail messages, decoded by the standard library's `email` package.

A message is written anew from its addresses, subject, date, bodies and attachments. Other headers,
such as Received and Message-ID, are left behind: they repeat addresses and name computers.
"""

import codecs
import email
import email.policy
import mimetypes
import re
from email.headerregistry import Address
from email.message import EmailMessage, MIMEPart
from typing import Any

from vnner.formats.documents.html import HtmlFile
from vnner.formats.documents.pieces import Attachment, Kind, ParsedFile, Piece, decode

# The model reads each name after one of these headings, "sender" and "recipient".
_ADDRESS_HEADERS = {
    **dict.fromkeys(("From", "Sender", "Reply-To"), "Người gửi"),
    **dict.fromkeys(("To", "Cc", "Bcc"), "Người nhận"),
}
# A placeholder alone is no valid address, so it is written as a user of this reserved domain.
_PLACEHOLDER_DOMAIN = "masked.invalid"
_MAX_LINE = 998  # bytes, by RFC 5322
_WHOLE_ADDRESS = re.compile(r"(.+)@([\w.-]+)")
# Python 3.11 keeps the space between two encoded words of a name, which may cut a syllable.
_BETWEEN_ENCODED_WORDS = re.compile(r"(?<=\?=)\s+(?==\?)")


class MailFile(ParsedFile):
    """A message, with the messages that are forwarded inside it."""

    codec = "utf-8"

    def __init__(self, data: bytes, encoding: str | None = None) -> None:
        super().__init__()
        self.encoding = encoding
        self._line_end = "\r\n" if b"\r\n" in data[:1000] else "\n"
        data = data.removeprefix(codecs.BOM_UTF8).lstrip()
        message = email.message_from_bytes(data, policy=email.policy.default)
        self._root = _Part(self, message, Kind.BODY)

    def add(self, text: str, kind: Kind, heading: str = "") -> Piece:
        piece = Piece([(_text_of(text), None)], kind, heading)
        if text:
            self.pieces.append(piece)
        return piece

    def write(self) -> bytes:
        message = self._root.build(MIMEPart())
        message["MIME-Version"] = "1.0"
        return message.as_bytes(policy=email.policy.default.clone(linesep=self._line_end))


class _Part:
    """A message or one of its MIME parts. Making one adds its text to `file`."""

    def __init__(self, file: MailFile, source: Any, kind: Kind) -> None:
        self._type, self._date = source.get_content_type(), source["Date"]
        self._addresses = {
            header: [
                (file.add(address.display_name, kind, heading), file.add(_spec(address), kind))
                for address in _addresses_in(source, header)
            ]
            for header, heading in _ADDRESS_HEADERS.items()
        }
        self._subject = file.add(source["Subject"] or "", kind)
        self._content = self._read_content(file, source, kind)

    def _read_content(
        self, file: MailFile, source: Any, kind: Kind
    ) -> "list[_Part] | HtmlFile | Piece | Attachment":
        if transfer := source["Content-Transfer-Encoding"]:
            # With a space or a comment after it, the library would leave the content encoded.
            source.replace_header("Content-Transfer-Encoding", transfer.cte)
        # The library cannot decode a forwarded message in base64, so that counts as an attachment.
        if source.is_multipart() and not (transfer and transfer.cte == "base64"):
            parts = source.get_payload()
            # Alternatives say the same in several formats, and the last is the one that is shown.
            shown = parts[-1:] if self._type == "multipart/alternative" else parts
            return [_Part(file, part, kind if part in shown else Kind.METADATA) for part in parts]
        data, name = source.get_payload(decode=True), source.get_filename()
        encoding = file.encoding or source.get_content_charset()
        if name or self._type not in ("text/plain", "text/html"):
            name = name or f"attachment{mimetypes.guess_extension(self._type) or ''}"
            file.attachments.append(Attachment(_text_of(name), data, encoding))
            file.unread["an attachment"] += 1
            return file.attachments[-1]
        if self._type == "text/plain":
            return file.add(decode(data, encoding)[0], kind)
        page = HtmlFile(decode(data, encoding)[0].encode(), "utf-8")
        for piece in page.pieces:
            piece.kind = kind if piece.kind is Kind.BODY else piece.kind
        file.pieces += page.pieces
        return page

    def build(self, message: Any) -> Any:
        """Fills an empty message or part with the edited text."""
        for header, pairs in self._addresses.items():
            if pairs:
                message[header] = [_address(*(p.edited_text for p in pair)) for pair in pairs]
        if self._subject.text:
            message["Subject"] = " ".join(self._subject.edited_text.splitlines())
        if self._date and self._date.datetime:
            message["Date"] = self._date.datetime
        match self._content:
            case Piece() as text:
                _set_text(message, text.edited_text, "plain")
            case HtmlFile() as page:
                _set_text(message, page.write().decode(), "html")
            case Attachment(name, data) if data is not None:
                message.set_content(data, *self._type.split("/"), filename=name)
            case [forwarded] if self._type.startswith("message/"):
                message.set_content(forwarded.build(EmailMessage()))
            case list(parts):
                is_alternative = self._type == "multipart/alternative"
                message["Content-Type"] = self._type if is_alternative else "multipart/mixed"
                message.set_payload([part.build(MIMEPart()) for part in parts if part.is_kept()])
        return message

    def is_kept(self) -> bool:
        return not isinstance(self._content, Attachment) or self._content.data is not None


def _set_text(message: MIMEPart, text: str, subtype: str) -> None:
    """Leaves the text readable in the file, for checking, unless a line is too long."""
    fits = all(len(line) <= _MAX_LINE for line in text.encode().splitlines())
    message.set_content(text, subtype, cte="8bit" if fits else "quoted-printable")


def _text_of(header: str) -> str:
    """Decodes raw UTF-8 in a header, which the parser gives as surrogates."""
    return header.encode(errors="surrogateescape").decode(errors="replace")


def _addresses_in(source: Any, header: str) -> list[Address]:
    values = [value for name, value in source.raw_items() if name.lower() == header.lower()]
    joined = _BETWEEN_ENCODED_WORDS.sub("", ", ".join(values))
    return list(source.policy.header_fetch_parse(header, joined).addresses) if values else []


def _spec(address: Address) -> str:
    is_bare = address.domain in ("", _PLACEHOLDER_DOMAIN)
    return address.username if is_bare else f"{address.username}@{address.domain}"


def _address(name: str, spec: str) -> Address:
    whole = _WHOLE_ADDRESS.fullmatch(spec)
    user, domain = whole.groups() if whole else (spec, _PLACEHOLDER_DOMAIN)
    return Address(" ".join(name.split()), user, domain)
