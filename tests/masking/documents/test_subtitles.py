"""Subtitles are read cue by cue, and their timings never change."""

import pytest

SRT = """1
00:00:00,660 --> 00:00:02,780
{{\\an8}}<i>Chị {0} đâu rồi?</i>

2
00:00:03,120 --> 00:00:07,700
Chị ấy về
{1} & nghỉ.
\t
Sau dòng trống: {0}
3
00:00:08,000 --> 00:00:09,000
2024
"""
VTT = """WEBVTT
Kind: captions

NOTE của {0}

mở đầu
00:01.000 --> 00:03.000 align:start position:0%
<v.loud {0}>Về<00:00:02.400><c> {1}</c> &amp; nghỉ</v>

00:04.000 --> 00:05.000
{2}

00:05.000 --> 00:06.000
hết
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize(
    ("name", "template", "wanted"),
    [
        (
            "a.srt",
            SRT,
            ["Chị Lan đâu rồi?", "Chị ấy về Huế & nghỉ.", "Sau dòng trống: Lan", "2024"],
        ),
        ("a.vtt", VTT, ["Lan", "Về Huế & nghỉ", "900333444", "hết"]),
    ],
    ids=["srt", "vtt"],
)
def test_only_the_text_is_read_and_masked(lines, masked, name, template, wanted, start, line_end):
    template = start + template.replace("\n", line_end)
    content = template.format("Lan", "Huế", "900333444")
    assert lines(name, content) == wanted
    assert masked(name, content) == template.format("[NAME_1]", "[PLACE_1]", "[NUMBER_1]")


def test_a_name_on_two_lines_leaves_no_blank_line_inside_its_cue(masked):
    cue = "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n"
    result = masked("a.srt", cue.format("Ông Nguyễn\nVăn An\nđã về"))
    assert result == cue.format("Ông [NAME_1]\nđã về")
