"""E-mail is decoded before it is read, and masked into a valid message."""

import email
import email.policy
from email.message import EmailMessage

import pytest

import vnner

NAME = "Nguyễn Văn An"


def message(cte="base64"):
    mail = EmailMessage()
    mail["Received"] = "from secret.vidu.example"
    mail["Message-ID"] = "<secret@vidu.example>"
    mail["From"] = f"{NAME} <an@vidu.example>"
    mail["To"] = "Lan <a@vidu.example>, b@vidu.example"
    mail["Subject"] = f"Đơn của {NAME}"
    mail["Date"] = "Wed, 01 May 2024 09:00:00 +0700"
    mail.set_content("Chào Lan,\ngọi 0900 111 222\n", cte=cte)
    return mail


def parsed(data):
    mail = email.message_from_bytes(data, policy=email.policy.default)
    assert not [defect for part in mail.walk() for defect in part.defects]
    return mail


@pytest.mark.parametrize("cte", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("policy", [email.policy.SMTP, email.policy.SMTPUTF8])
def test_headers_and_body_are_decoded(lines, masked_bytes, cte, policy):
    data = message(cte).as_bytes(policy=policy)
    assert lines("a.eml", data) == [
        *(NAME, "an@vidu.example", "Lan", "a@vidu.example", "b@vidu.example", f"Đơn của {NAME}"),
        *("Chào Lan,", "gọi 0900 111 222"),
    ]
    mail = parsed(result := masked_bytes("a.eml", data))
    assert mail["From"].addresses[0].display_name == "[NAME_1]"
    assert (mail["Subject"], mail["Date"]) == ("Đơn của [NAME_1]", message()["Date"])
    assert mail.get_content().splitlines() == ["Chào [NAME_2],", "gọi [NUMBER_1]"]
    assert b"secret" not in result


def test_a_name_in_several_encoded_words_is_whole(lines):
    data = "From: =?utf-8?q?Nguy?=\n =?utf-8?q?=E1=BB=85n_An?= <an@vidu.example>\n\nx"
    assert lines("a.eml", data)[0] == "Nguyễn An"


@pytest.mark.parametrize("cte", ["base64 ", "BASE64 (mã hoá)"])
def test_a_loosely_named_transfer_encoding_is_decoded(lines, cte):
    assert lines("a.eml", f"Content-Transfer-Encoding: {cte}\n\nQ2jhu4sgTGFu") == ["Chị Lan"]


def test_one_alternative_is_read_and_all_are_masked(lines, masked_bytes):
    (mail := message()).add_alternative("<p>Thân gửi <b>Lan</b></p>", "html", cte="base64")
    assert lines("a.eml", bytes(mail))[6:] == ["Thân gửi Lan"]
    plain, page = parsed(masked_bytes("a.eml", bytes(mail))).iter_parts()
    assert plain.get_content().startswith("Chào [NAME_2],")
    assert page.get_content().strip() == "<p>Thân gửi <b>[NAME_2]</b></p>"


def test_attachments_are_masked_or_left_out(lines, masked_bytes, caplog):
    mail = message()
    mail.add_attachment("tên,quê\nLan,Huế\n", "csv", filename=f"{NAME}.csv", cte="base64")
    mail.add_attachment(b"Lan", "image", "png", filename="Lan.png")
    mail.add_attachment(b"%PDF-Lan", "application", "pdf", filename="cut.pdf")
    mail.add_attachment(message(), filename=f"{NAME}.eml")
    assert lines("a.eml", bytes(mail)).count("Chào Lan,") == 1
    assert "(and 3 more): this has an attachment that is not read" in caplog.text
    _, table, forwarded = parsed(result := masked_bytes("a.eml", bytes(mail))).iter_parts()
    assert table.get_filename() == "[NAME_1].csv"
    assert table.get_content() == "tên,quê\n[NAME_2],[PLACE_1]\n"
    assert parsed(forwarded.get_content())["Subject"] == "Đơn của [NAME_1]"
    assert "(and 1 more): this has an attachment that is not read" in caplog.text
    assert b"Lan" not in result
    assert b"Nguy" not in result


def test_a_hidden_address_is_still_an_address(tmp_path):
    (file := tmp_path / "a.eml").write_bytes(bytes(message()))
    vnner.mask(file, output=(output := tmp_path / "b.eml"))
    sender = parsed(result := output.read_bytes())["From"]
    assert not sender.defects
    assert sender.addresses[0].addr_spec == '"[EMAIL_1]"@masked.invalid'
    assert b"vidu" not in result
