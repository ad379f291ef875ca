"""Users' text on a terminal, which must show it and not obey it."""

# Control characters could move the cursor or recolour the screen, and bidi marks reorder a line.
_UNSAFE = (*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_ESCAPES = {code: f"\\u{code:04x}" for code in _UNSAFE if chr(code) not in "\n\t"}


def escape_control_characters(text: str) -> str:
    """`text` with its control characters spelled out, as JSON spells them."""
    return text.replace("\r\n", "\n").translate(_ESCAPES)
