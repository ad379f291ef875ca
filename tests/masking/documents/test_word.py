"""Word files are read as Word shows them, and masked into Word files."""

import io
import re
import shutil
import subprocess
import zipfile

import pytest

import vnner

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    f'xmlns:w="{W}" xmlns:r="{R}" xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:o="urn:schemas-microsoft-com:office:office" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
NAME = "Nguyễn Văn An"


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*contents):
    return f"<w:p>{''.join(each if each[:1] == '<' else run(each) for each in contents)}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def text_box(text, attributes=""):
    content = f"<v:textbox><w:txbxContent>{paragraph(text)}</w:txbxContent></v:textbox>"
    return f"<w:pict><v:shape {attributes}>{content}</v:shape></w:pict>"


def field(code, shown):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{mark}"/></w:r>' for mark in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{run(shown)}{end}"


def part(root, content):
    return f"<w:{root} {NAMESPACES}>{content}</w:{root}>"


def relationships(targets):
    """The id of each relationship is its type."""
    items = (
        f'<Relationship Id="{type}" Type="{R}/{type}" Target="{target}"'
        + (' TargetMode="External"/>' if ":" in target else "/>")
        for type, target in targets.items()
    )
    return f'<Relationships xmlns="{PACKAGE}/relationships">{"".join(items)}</Relationships>'


def docx(body, main="document.xml", **related):
    """Each of `related` is a type of relationship, with its target and that part's content."""
    types = {main: "document.main"} | {
        name: type for type, (name, _) in related.items() if name.endswith(".xml")
    }
    overrides = "".join(
        f'<Override PartName="/word/{name}" ContentType="{WORD_TYPE}.{type}+xml"/>'
        for name, type in types.items()
    )
    default = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'  # noqa: E501
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types">{default}{overrides}</Types>',  # noqa: E501
        "_rels/.rels": relationships({"officeDocument": f"word/{main}", "core": "core.xml"}),
        "core.xml": f"<creator>{NAME}</creator>",
        f"word/{main}": part("document", f"<w:body>{body}</w:body>"),
        f"word/_rels/{main}.rels": relationships({t: name for t, (name, _) in related.items()}),
        **{f"word/{name}": content for name, content in related.values() if content},
    }
    return zipped(parts)


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        (paragraph("Nguy", run("ễn", "<w:b/>"), " An"), ["Nguyễn An"]),
        (
            paragraph("Hà", "<w:r><w:ptab/></w:r>", "091", "<w:r><w:br/></w:r>", "x"),
            ["Hà\t091", "x"],
        ),
        (paragraph("<w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>", "Hà"), ["Hà"]),
        (paragraph("0912 34", f"<w:r>{text_box('BẢN SAO')}</w:r>", "5"), ["0912 345", "BẢN SAO"]),
        (paragraph(f"<w:del>{run('Lan')}</w:del><w:ins>{run('Hà')}</w:ins>"), ["Hà"]),
        (paragraph(run("Lan", "<w:vanish/>"), run("Hà", '<w:vanish w:val="0"/>')), ["Hà"]),
        (paragraph(field("MERGEFIELD ten", "Hà")), ["Hà"]),
        (table(["Số", *"0912", "", *"345678"]), ["Số", "0912345678", *[""] * 10]),
        (table("123456789"), list("123456789")),
    ],
)
def test_a_paragraph_is_read_as_word_shows_it(lines, body, wanted):
    assert lines("a.docx", docx(body)) == wanted


def test_notes_margins_and_comments_follow_the_body_under_any_names(lines):
    file = docx(
        paragraph("thân"),
        main="document2.xml",
        comments=("c.xml", part("comments", f"<w:comment>{paragraph('góp ý')}</w:comment>")),
        header=("top.xml", part("hdr", paragraph("đầu trang"))),
    )
    assert lines("a.docx", file) == ["thân", "đầu trang", "góp ý"]


def strict(data):
    return zipped(
        {
            name: text.replace(W, "http://purl.oclc.org/ooxml/wordprocessingml/main").replace(
                R, "http://purl.oclc.org/ooxml/officeDocument/relationships"
            )
            for name, text in unzipped(data).items()
        }
    )


def test_an_embedded_page_is_left_out_and_counted(masked_bytes, caplog):
    file = docx('<w:altChunk r:id="aFChunk"/>', aFChunk=("a.html", "<p>Chị Lan</p>"))
    everything = str(unzipped(masked_bytes("a.docx", file)))
    assert not [word for word in ("Lan", "altChunk") if word in everything]
    assert "an embedded file" in caplog.text


def test_what_is_not_read_is_counted(lines, caplog):
    body = '<w:altChunk r:id="aFChunk"/>' + paragraph(run("Lan", "<w:vanish/>"))
    lines("a.docx", docx(body, aFChunk=("a.rtf", r"{\rtf1 Lan}"), chart=("chart.xml", "<c/>")))
    assert all(thing in caplog.text for thing in ("an embedded file", "a chart", "hidden text"))


def style(id, content, attributes=""):
    return f'<w:style w:type="paragraph" w:styleId="{id}" {attributes}>{content}</w:style>'


def test_an_old_font_is_converted_wherever_it_is_set(lines, masked_bytes):
    styles = style("Normal", '<w:rPr><w:rFonts w:hAnsi=".VnTime"/></w:rPr>', 'w:default="1"')
    styles += style("Quote", '<w:basedOn w:val="Normal"/>')
    body = (
        paragraph("NguyÔn V¨n An ë Ph", "<w:r><w:softHyphen/></w:r>", "íc Long")
        + paragraph('<w:pPr><w:pStyle w:val="Quote"/></w:pPr>', "HuÕ")
        + paragraph(run("ôû Hueá", '<w:rFonts w:ascii="VNI-Times" w:hAnsi="VNI-Times"/>'))
        + paragraph(run("là", '<w:rFonts w:hAnsi="Arial"/>'))
    )
    file = docx(body, styles=("styles.xml", part("styles", styles)))
    assert lines("a.docx", file) == [f"{NAME} ở Phước Long", "Huế", "ở Huế", "là"]
    result = masked_bytes("a.docx", file)
    assert lines("b.docx", result) == ["[NAME_1] ở Phước Long", "[PLACE_1]", "ở [PLACE_1]", "là"]
    assert ".VnTime" not in unzipped(result)["word/styles.xml"]


def test_text_that_a_style_hides_does_not_become_visible(masked_bytes):
    styles = part("styles", style("Secret", "<w:rPr><w:vanish/></w:rPr>"))
    body = paragraph('<w:pPr><w:pStyle w:val="Secret"/></w:pPr>', "bí mật") + paragraph("Lan")
    file = docx(body, styles=("styles.xml", styles))
    assert masked_bytes("a.docx", file, "b.txt") == b"\n[NAME_1]\n"
    assert "bí mật" not in str(unzipped(masked_bytes("a.docx", file)))


def planted():
    """A file with a name in every place where Word can keep one."""
    by = f'w:id="1" w:author="{NAME}" w:date="2024-05-01T00:00:00Z"'
    body = [
        paragraph("Ông Nguy", run("ễn Văn", "<w:b/>"), " An, gọi 0900 111 222"),
        table(["Tên", NAME]),
        paragraph(f"<w:ins {by}>{run('thêm')}</w:ins>"),
        paragraph(f"<w:del {by}><w:r><w:delText>{NAME}</w:delText></w:r></w:del>"),
        f"<w:tbl><w:tr><w:trPr><w:del {by}/></w:trPr><w:tc>{paragraph('x')}</w:tc></w:tr></w:tbl>",
        paragraph(run("đậm", f"<w:b/><w:rPrChange {by}><w:rPr/></w:rPrChange>")),
        paragraph(run(NAME, "<w:vanish/>")),
        paragraph(f'<w:hyperlink r:id="hyperlink" w:tooltip="{NAME}">{run("thư")}</w:hyperlink>'),
        paragraph(field('HYPERLINK "mailto:secret@vidu.example"', "gửi"), field("PAGE", "1")),
        paragraph(f'<w:fldSimple w:instr="AUTHOR secret">{run(NAME)}</w:fldSimple>'),
        paragraph(f'<w:bookmarkStart w:id="2" w:name="{NAME}"/><w:bookmarkEnd w:id="2"/>'),
        f'<w:sdt><w:sdtPr><w:alias w:val="secret"/></w:sdtPr><w:sdtContent>{paragraph(NAME)}'
        "</w:sdtContent></w:sdt>",
        paragraph('<w:r><w:pict><v:shape><v:imagedata r:id="image"/></v:shape></w:pict></w:r>'),
        paragraph('<w:r><w:object><o:OLEObject r:id="oleObject"/></w:object></w:r>'),
        paragraph(f'<w:r><w:pict><v:shape><v:textpath string="{NAME}"/></v:shape></w:pict></w:r>'),
        paragraph(
            '<w:r><mc:AlternateContent><mc:Choice Requires="v">'
            + text_box(NAME, 'alt="secret" o:gfxdata="secret"')
            + f"</mc:Choice><mc:Fallback>{text_box(NAME)}</mc:Fallback></mc:AlternateContent></w:r>"
        ),
        f'<!-- {NAME} --><w:sectPr><w:headerReference w:type="default" r:id="header"/></w:sectPr>',
    ]
    comment = f'<w:comment {by} w:initials="secret">{paragraph(NAME)}</w:comment>'
    variables = '<w:docVars><w:docVar w:name="a" w:val="secret"/></w:docVars>'
    return docx(
        "".join(body),
        header=("header1.xml", part("hdr", paragraph(f"Người soạn: {NAME}"))),
        footnotes=("n.xml", part("footnotes", f"<w:footnote>{paragraph(NAME)}</w:footnote>")),
        comments=("comments.xml", part("comments", comment)),
        settings=("settings.xml", part("settings", variables)),
        styles=("styles.xml", part("styles", style("Own", f'<w:name w:val="Của {NAME}"/>'))),
        hyperlink=("mailto:secret@vidu.example", ""),
        image=("media/secret.png", "secret"),
        oleObject=("embeddings/a.bin", "secret"),
        customXml=("secret.xml", "<secret/>"),
    )


@pytest.mark.parametrize("saved_as", [bytes, strict])
def test_no_byte_of_a_masked_file_holds_a_planted_name(masked_bytes, lines, caplog, saved_as):
    result = masked_bytes("a.docx", saved_as(planted()))
    everything = str(unzipped(result))
    assert not [word for word in ("Nguy", "Văn", "0900", "secret", "2024") if word in everything]
    assert [line for line in lines("b.docx", result) if line] == [
        *("Ông [NAME_1], gọi [NUMBER_1]", "Tên", "[NAME_1]", "thêm", "đậm", "thư", "gửi1"),
        *["[NAME_1]"] * 4,
        *("Người soạn: [NAME_1]", "[NAME_1]"),
    ]
    assert all(kept in everything for kept in ("<w:b/>", "<w:tbl>", "PAGE", "headerReference"))
    assert all(thing in caplog.text for thing in ("a picture", "an embedded file", "hidden text"))


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_opens_a_masked_file(masked_bytes, tmp_path):
    masked_bytes("a.docx", planted(), "b.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "b.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = "\n".join(each.text for each in vnner.read(tmp_path / "b.pdf", "input"))
    assert "Ông [NAME_1], gọi [NUMBER_1]" in text
    assert "Người soạn: [NAME_1]" in text


def test_a_stream_gets_the_text_and_other_formats_are_refused(listed, tmp_path):
    (file := tmp_path / "a.docx").write_bytes(docx(paragraph("Chị Lan")))
    vnner.mask(file, listed, out := io.StringIO())
    assert out.getvalue() == "Chị [NAME_1]\n"
    with pytest.raises(vnner.UsageError, match=r"Name the output \.docx"):
        vnner.mask(file, listed, tmp_path / "b.pdf")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (docx(paragraph("Lan"))[:200], "cut off"),
        (docx("<w:p>"), "damaged"),
        (zipped({"ppt/slides/slide1.xml": "<a/>"}), "a zip archive"),
        (zipped({"word/document.xml": '<!DOCTYPE d [<!ENTITY a "Lan">]><document/>'}), "type"),
    ],
    ids=["cut", "unclosed", "slides", "entities"],
)
def test_a_broken_file_gets_one_error_with_its_name(lines, content, cause):
    with pytest.raises(vnner.DataError, match=rf"a\.docx: .*{cause}"):
        lines("a.docx", content)


STAFF = [
    ["STT", "Họ đệm", "Tên", "Tuổi", "Giới tính"],
    ["1", "Bùi Văn", "Được", "41", "Nam"],
    ["2", "Lê Thị", "Thương", "29", "Nữ"],
    ["3", "Vàng A", "Sáng", "35", "Nam"],
]


def test_a_table_is_judged_by_column(lines, tmp_path):
    (file := tmp_path / "a.docx").write_bytes(docx(table(*STAFF)))
    vnner.mask(file, output=(output := tmp_path / "b.docx"))
    cells = [re.sub(r"_\d+", "", cell) for cell in lines("c.docx", output.read_bytes())]
    assert cells == STAFF[0] + [
        c for row in STAFF[1:] for c in (row[0], "[PER]", "[PER]", *row[3:])
    ]


def test_the_first_row_of_a_table_of_signatures_is_read_as_prose(tmp_path):
    (file := tmp_path / "a.docx").write_bytes(docx(table(["Đã ký: Ông Sáu", "Đã ký: Bà Tư"])))
    vnner.mask(file, output=(out := io.StringIO()))
    assert out.getvalue() == "Đã ký: Ông [PER_1]\nĐã ký: Bà [PER_2]\n"


def test_unmask_restores_the_text_and_keeps_what_was_added(masked_bytes, lines, tmp_path):
    masked_bytes("a.docx", docx(paragraph(NAME)), key=(key := tmp_path / "key.csv"))
    picture = '<w:r><w:pict><v:imagedata r:id="image"/></w:pict></w:r>'
    body = paragraph("Gửi [NAME", f"<w:ins>{run('_1] nhé')}</w:ins>", picture)
    (edited := tmp_path / "b.docx").write_bytes(docx(body, image=("a.png", "picture")))
    vnner.unmask(edited, key=key, output=(output := tmp_path / "c.docx"))
    assert lines("d.docx", result := output.read_bytes()) == [f"Gửi {NAME} nhé"]
    assert "word/a.png" in unzipped(result)
    assert "<w:ins>" in unzipped(result)["word/document.xml"]


def test_fields_overrule_the_verdict_on_a_column(masked_bytes):
    file = docx(table(["STT", "Tên", "Bệnh"], ["1", "Lan", "cúm"]))
    result = masked_bytes("a.docx", file, "b.txt", keep_fields="tên", hide_fields="bệnh")
    assert result.decode().split() == ["STT", "Tên", "Bệnh", "1", "Lan", "[TEXT_1]"]


def test_a_name_over_two_cells_is_one_person_and_comes_back(tmp_path):
    rows = [["Họ đệm", "Tên"], ["Lê Văn", "An"], ["Trần Thị", "An"]]
    (file := tmp_path / "a.docx").write_bytes(docx(paragraph("Bà Trần Thị An ký.") + table(*rows)))
    vnner.mask(file, output=(masked := tmp_path / "b.docx"), key=(key := tmp_path / "key.csv"))
    texts = [each.text for each in vnner.read(masked, "input")]
    assert texts == ["Bà [PER_1] ký.", *rows[0], "[PER_2]", "[PER_2]", "[PER_1]", "[PER_1]"]
    vnner.unmask(masked, key=key, output=(restored := tmp_path / "c.docx"))
    assert [each.text for each in vnner.read(restored, "input")][3:] == [*rows[1], *rows[2]]
