import io
from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from vnner.document import Document, Entity
from vnner.formats import write
from vnner.highlight import Mark, highlight

markup = st.lists(st.sampled_from(["<script>", "</mark>", "&amp;", '"', "ế", " ", "a"])).map(
    "".join
)


class Shown(HTMLParser):
    """The text of the paragraphs, and for each label the offsets that its marks cover."""

    def __init__(self, page):
        super().__init__()
        self.text, self.covered, self.tags, self._open = "", {}, set(), []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag in ("p", "mark", "small"):
            self._open.append((tag, len(self.text)))

    def handle_endtag(self, tag):
        if tag in ("p", "mark", "small"):
            assert self._open.pop()[0] == tag

    def handle_data(self, data):
        if self._open and self._open[-1][0] == "small":
            self.covered.setdefault(data, set()).update(range(self._open[-2][1], len(self.text)))
        elif self._open:
            self.text += data


@given(markup.filter(bool), st.data())
def test_text_stays_text_and_marks_cover_their_spans_however_they_cross(text, data):
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = data.draw(st.lists(edges, max_size=6))
    marks = [Mark(start, end, f"<b>{n}") for n, (start, end) in enumerate(spans)]
    shown = Shown(highlight(text, marks))
    assert shown.text == text
    assert shown.tags <= {"p", "mark", "small"}
    assert shown.covered == {mark.label: set(range(mark.start, mark.end)) for mark in marks}


def test_jupyter_and_the_html_format_show_a_document():
    document = Document("<script>Lan ở Huế", [Entity(14, 17, "LOC", "Huế", 0.9)])
    page = io.StringIO()
    write([document], page, "html")
    for shown in (Shown(document._repr_html_()), Shown(page.getvalue())):
        assert (shown.text, shown.covered) == (document.text, {"LOC": {14, 15, 16}})
        assert "script" not in shown.tags
