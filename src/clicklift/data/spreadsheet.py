"""Keep users' text from running as a formula when a CSV is opened in a spreadsheet."""

import re

# Leading apostrophes are part of the pattern, so that a name such as '=1 also comes back whole.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|[ \t\r\n]*[=+\-@＝＋－＠])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")


def protect(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would evaluate."""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def restore(text: str) -> str:
    """Undo `protect` exactly. Text that it cannot have written is returned as it is."""
    return text[1:] if text.startswith("'") and protect(text[1:]) == text else text
