"""Parses SubRip and WebVTT subtitles. Each cue's text is one piece, and timings never change.

Subtitle libraries drop WebVTT's settings, notes and voices when they write, so none is used.
"""

import re

from vnner.formats.documents.pieces import MarkupFile, Piece, PieceKind, escape_text
from vnner.formats.source import Source

_LINE = re.compile(r"\S[^\r\n]*")
_LINE_END = r"(?>\r{0,2}\n|\r)"
_BLANK_LINE = re.compile(rf"{_LINE_END}[ \t]*+{_LINE_END}")
_TIMING = r"[ \t]*+[\d:.,]++[ \t]*+-->"
_TIMING_ON_NEXT_LINE = re.compile(_LINE_END + _TIMING)
# A cue starts with its timing, or with its number on the line before.
_CUE_START = re.compile(rf"\ufeff?(?:\d++[ \t]*+{_LINE_END})?{_TIMING}")
_HEADER = re.compile(r"\ufeff?(?:WEBVTT|STYLE|REGION)\b")
_NOTE = re.compile(r"NOTE\b")
_TAG = re.compile(
    r"<v(?:\.[^\s<>]*)?\s(?P<voice>[^<>]*)>"
    r"|</?(?:[biuvc]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_SPEAKER = "Người nói"


class SubtitleFile(MarkupFile):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.text, self.codec = self.decode(source.data())
        # SubRip has no character references.
        self._escape = escape_text if _HEADER.match(self.text) else str
        piece, line_end = None, 0
        for line in _LINE.finditer(self.text):
            start, end = line.span()
            if _BLANK_LINE.search(self.text, line_end, start):
                piece = None
            if _CUE_START.match(self.text, start):
                piece = self._new_piece(PieceKind.BODY)
            elif piece:
                if piece.runs:  # A subtitle is wrapped to fit the screen, often inside a name.
                    piece.runs.append((" ", (line_end, start)))
                self._add_line(piece, start, end)
            else:
                piece = self._new_piece(self._kind_outside_cues(start, end))
                self._add_line(piece, start, end)
            line_end = end
        self.pieces = [piece for piece in self.pieces if piece.runs]

    def _kind_outside_cues(self, start: int, end: int) -> PieceKind:
        """Classifies a line outside any cue. Text after a stray blank line is still a subtitle."""
        if _HEADER.match(self.text, start) or _TIMING_ON_NEXT_LINE.match(self.text, end):
            return PieceKind.MARKUP  # A line before a timing is the identifier of its cue.
        return PieceKind.METADATA if _NOTE.match(self.text, start) else PieceKind.BODY

    def _new_piece(self, kind: PieceKind) -> Piece:
        self.pieces.append(Piece([], kind, escape=self._escape))
        return self.pieces[-1]

    def _add_line(self, piece: Piece, start: int, end: int) -> None:
        for tag in _TAG.finditer(self.text, start, end):
            piece.runs += self.runs_in(start, tag.start())
            if tag["voice"]:
                voice = Piece(list(self.runs_in(*tag.span("voice"))), heading=_SPEAKER)
                voice.escape = self._escape
                self.pieces.insert(-1, voice)
            start = tag.end()
        piece.runs += self.runs_in(start, end)
