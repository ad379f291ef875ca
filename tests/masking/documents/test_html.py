"""Web pages are read as a browser shows them, and only their text is masked."""

import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vnner
from vnner.formats import Findings, documents
from vnner.formats.containers import Member
from vnner.formats.opening import open_sources


@pytest.mark.parametrize(
    ("page", "wanted"),
    [
        ("<title>Tin</title><h1>Huế</h1>\n<ul><li>một<li>hai</ul>", ["Tin", "Huế", "một", "hai"]),
        ("<p>Nguy<b>&#7877;n</b> V&#x103;n\n   An &amp; H&agrave;", ["Nguyễn Văn An & Hà"]),
        ("<p>một<br>hai<br/>ba</p><pre>bốn\nnăm</pre>", ["một", "hai", "ba", "bốn", "năm"]),
        ("<a>Tin</a><a>Lê An</a><i>12/6</i>", ["Tin Lê An 12/6"]),
        ("<style>p{}</style><script>a<b</script><p title=x>Lê<!-- y --> An", ["Lê An"]),
        ("<script src=a />1 < 2 & 3", ["1 < 2 & 3"]),
        ("", []),
    ],
)
def test_a_page_is_read_as_its_text(lines, page, wanted):
    assert lines("a.html", page) == wanted


@pytest.mark.parametrize(
    ("start", "codec", "options"),
    [
        ('<meta charset="windows-1252">', "cp1252", {}),
        ('<meta charset="windows-1252">', "utf-8", {}),
        ("\ufeff", "utf-16-le", {}),
        ("\ufeff", "utf-8", {}),
        ("", "cp1252", {"encoding": "windows-1252"}),
    ],
)
def test_a_page_keeps_its_encoding(lines, masked_bytes, start, codec, options):
    page = f"{start}<p>Hòa và bà</p>"
    assert lines("a.html", page.encode(codec), **options) == ["Hòa và bà"]
    result = masked_bytes("a.html", page.encode(codec), options=vnner.ReadOptions(**options))
    assert result == page.replace("Hòa", "[NAME_1]").encode(codec)


@pytest.mark.parametrize("codec", ["cp1252", "utf-16-le"])
def test_an_undeclared_encoding_is_an_error(lines, codec):
    with pytest.raises(vnner.DataError, match=r"a\.html: .*--encoding"):
        lines("a.html", "<p>Hòa</p>".encode(codec))


def test_markup_is_searched_and_otherwise_stays_as_written(masked):
    page = """<!DOCTYPE html>\r\n<META name=author content='{0}' />
        <body CLASS="a b"><img alt="Ảnh {0}"><a href="/u?n=1&amp;m=2" data-user="{0}">&gt; {0}</a>
        <!-- {0} --><a href="tel:{1}">gọi</a><script>user = "{0}"; if (a<b) c()"""
    result = masked("a.html", page.format("Nguyễn Văn An", "900333444"))
    assert result == page.format("[NAME_1]", "[NUMBER_1]")


def test_a_name_is_hidden_across_tags_references_and_lines(masked):
    page = "<p>&nbsp;Nguy&#7877;n <b>Văn</b>\n  An&nbsp;đến</p>"
    assert masked("a.html", page) == "<p>&nbsp;[NAME_1]<b></b>&nbsp;đến</p>"


def test_embedded_pictures_are_left_out_and_counted(masked, caplog):
    page = '<img src="data:image/png;base64,{0}"><style>a{{b:url(data:a/b;base64,{0})}}</style>'
    assert masked("a.html", page.format("TGFu+/==")) == page.format("")
    assert "(and 1 more): this has a picture" in caplog.text


def test_the_bundled_model_leaves_markup_alone(tmp_path):
    page = """<meta name="viewport" content="width=device-width, initial-scale=1.0" />
        <link rel="stylesheet" href="a.css" /><div class="bodywrapper">Chị {} sống ở {}.</div>
        <a href="mailto:{}?cc=1">Gửi thư</a> <a href="tel:{}">gọi</a>"""
    (file := tmp_path / "a.html").write_text(
        page.format("Lan", "Huế", "a.b@vidu.example", "+84900000123"), "utf-8"
    )
    vnner.mask(file, output=(output := tmp_path / "b.html"))
    assert output.read_text("utf-8") == page.format("[PER_1]", "[LOC_1]", "[EMAIL_1]", "[PHONE_1]")


def parsed(page):
    sources = open_sources(
        Member("a.html", "a.html", content=page), vnner.ReadOptions(), Findings()
    )
    return documents.parse(next(sources))


BITS = [
    "<p>",
    "</p>",
    "<b ",
    "a=",
    '"',
    ">",
    "<",
    "&",
    "amp;",
    "<!--",
    "-->",
    "<script>",
    "\n",
    "é",
]


@given(st.lists(st.sampled_from([*BITS, "<td>", "<table>", "</table>", "<tr>", "<br>"])))
def test_any_page_is_written_back_unchanged(bits):
    page = "".join(bits).encode()
    assert parsed(page).write() == page


@given(st.lists(st.sampled_from(BITS), max_size=5).map("".join))
def test_new_text_stays_text(new):
    file = parsed(b"<p title='x'>x</p>")
    for piece in file.pieces:
        piece.edits = [(0, 1, new)]
    page = file.write().decode()
    assert (page.count("<"), page.count("'")) == (2, 2)
    assert html.unescape(page) == f"<p title='{new}'>{new}</p>"


def test_a_table_is_judged_by_column(masked):
    rows = "<tr><th colspan=2>Tên<th>Bệnh<tr><td>Lê<td>{}<td>{}"
    result = masked("a.html", "<table>" + rows.format("Lan", "cúm"), hide_fields="bệnh")
    assert result == "<table>" + rows.format("[NAME_1]", "[TEXT_1]")


@pytest.mark.parametrize(
    ("name", "markup"),
    [
        ("a.html", '<div data-user="{}">x</div>'),
        ("a.html", '<script>let user = {{"name": "{}", "width": 1920}};</script>'),
        ("a.html", '<input name="hoTen" value="{}">'),
        ("a.xml", '<?xml version="1.0"?><HDon><NMua><HoTen>{}</HoTen></NMua></HDon>'),
        ("a.xml", '<HDon><NMua Ten="{}"/></HDon>'),
        ("a.xml", "<HDon><GChu><![CDATA[{}]]></GChu></HDon>"),
    ],
)
def test_a_name_inside_markup_is_hidden_and_the_markup_stays(tmp_path, name, markup):
    (file := tmp_path / name).write_text(markup.format("Hiền Lại"), "utf-8")
    vnner.mask(file, output=(output := tmp_path / f"out-{name}"))
    assert output.read_text("utf-8") == markup.format("[PER_1]")
