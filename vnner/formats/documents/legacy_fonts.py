"""Converts text in the pre-Unicode Vietnamese fonts, which reuse the Latin-1 characters.

Text in TCVN3 (`.VnTime`) or VNI (`VNI-Times`) looks right on the page, but `Nguyễn` is stored as
`NguyÔn` or `Nguyeãn`. Only the name of the font shows this.
"""

import re
import unicodedata

# A PDF puts a tag such as `BCDEEE+` before the name of a font, and may drop its full stop.
FONT_NAME = re.compile(r"(?:[A-Z]{6}\+)?(?:(?P<tcvn3>\.?Vn[A-Z3])|VNI[- ]?[A-Za-z])")
_TCVN3_CAPITALS = re.compile(r"H(?:[,-]\w+)?$")  # `.VnTimeH` draws every letter as a capital.
# Neither encoding has these letters, so text with one of them has already been converted.
_UNICODE_LETTER = re.compile("[ăđĩũơưĂĐĨŨƠƯ\u1ea0-\u1ef9]")

_TCVN3 = str.maketrans(
    "¡¢£¤¥¦§¨©ª«¬\xad\u2212®µ\u03bc¶·¸¹»¼½¾ÆÇÈÉÊËÌÎÏÐÑÒÓÔÕÖ×ØÜÝÞßáâãäåæçèéêëìíîïñòóôõö÷øùúûüýþ",
    "ĂÂÊÔƠƯĐăâêôơưưđààảãáạằẳẵắặầẩẫấậèẻẽéẹềểễếệìỉĩíịòỏõóọồổỗốộờởỡớợùủũúụừửữứựỳỷỹýỵ",
)

# VNI writes most accents as one character after the vowel. Each is shown here on the letter `a`.
_VNI_ACCENTS = dict(zip("ùøûõïâáàåãäêéèúüë", "áàảãạâấầẩẫậăắằẳẵặ", strict=True))
_VNI_LOWER = dict(zip("ôöñæóòî", "ơưđỉĩịỵ", strict=True)) | {
    stored: unicodedata.normalize("NFD", shown)[1:] for stored, shown in _VNI_ACCENTS.items()
}
_VNI = str.maketrans(_VNI_LOWER | {old.upper(): new.upper() for old, new in _VNI_LOWER.items()})


def to_unicode(text: str, font: str) -> str:
    """Returns the text that `font` shows. Text in any other font is returned as it is."""
    name = FONT_NAME.match(font)
    if not name or _UNICODE_LETTER.search(text):
        return text
    if not name["tcvn3"]:
        return unicodedata.normalize("NFC", text.translate(_VNI))
    text = text.translate(_TCVN3)
    return text.upper() if _TCVN3_CAPITALS.search(font) else text
