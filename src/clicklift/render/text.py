"""Make users' text safe to show, and measure it as a terminal does."""

import re

LONGEST_NAME = 160
LONGEST_SENTENCE = 2000
LONGEST_COMMAND = 20_000  # a shell may have expanded a pattern to thousands of files

# Control codes, the marks that reverse the text after them, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_BREAKS = re.compile("[\t\n\r\u2028\u2029]+")


def shorten(text: str, most: int) -> str:
    """Drop the middle of a long text, since names often differ only at their ends."""
    if len(text) <= most:
        return text
    tail = max(most // 3, 1)
    return f"{text[: most - tail - 1]}…{text[-tail:]}"


def mention(name: object, marks: str = "''") -> str:
    """Quote a name inside a sentence, which a long one must not drown."""
    return f"{marks[0]}{shorten(str(name), LONGEST_NAME)}{marks[1]}"


def clean(text: object, most: int = LONGEST_SENTENCE) -> str:
    """Return one line of bounded length in which control codes are spelled out."""
    line = _BREAKS.sub(" ", str(text))
    return shorten(_UNSAFE.sub(lambda found: ascii(found[0])[1:-1], line), most)


def columns(text: str) -> int:
    """Count the terminal columns that a text fills."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def wrap(text: str, width: int) -> list[str]:
    """Break a text into lines. Unlike `textwrap`, this counts wide characters twice."""
    if columns(text) <= width:
        return [text]
    lines = [""]
    for word in text.split(" "):
        joined = f"{lines[-1]} {word}" if lines[-1] else word
        if columns(joined) <= width:
            lines[-1] = joined
        elif columns(word) <= width:
            lines.append(word)
        else:
            lines[-1] = ""
            for char in joined:
                if columns(lines[-1] + char) > width:
                    lines.append("")
                lines[-1] += char
    return [line.strip() for line in lines]
