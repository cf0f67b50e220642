"""Numbers as spreadsheets of any locale write them. A ValueError says what is wrong."""

import math
import re

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_OTHER_MARK = {".": ",", ",": "."}


def _is_grouped(text: str, mark: str) -> bool:
    return re.fullmatch(rf"[1-9]\d{{0,2}}({re.escape(mark)}\d{{3}})+", text) is not None


def decimal_mark_in(number: str) -> str | None:
    """The decimal mark that this number proves. 1,234 proves none."""
    marks = re.findall("[.,]", number)
    if not marks or not re.fullmatch(r"[\d.,eE+\- ]+", number):
        return None
    if _is_grouped(number, marks[-1]):
        return _OTHER_MARK[marks[-1]] if len(marks) > 1 else None
    return str(marks[-1])


def _plain_spelling(text: str, mark: str | None) -> str:
    text = re.sub("[\u00a0\u202f'’]", " ", text).strip()
    mark = mark or decimal_mark_in(text)
    if mark is None and (_is_grouped(text, ",") or _is_grouped(text, ".")):
        raise ValueError(
            "is ambiguous, since no other number shows which mark is the decimal one; "
            "save the file with commas between cells and decimal points"
        )
    mark = mark or "."
    for grouping in (_OTHER_MARK[mark], " "):
        if _is_grouped(text.partition(mark)[0], grouping):
            text = text.replace(grouping, "")
    if _OTHER_MARK[mark] in text and decimal_mark_in(text):
        raise ValueError(f"does not go with this file's decimal mark, '{mark}'")
    return text.replace(mark, ".")


def parse_number(text: str, mark: str | None) -> float:
    if mark != "." or not _PLAIN.fullmatch(text):
        text = _plain_spelling(text, mark)
    if not _PLAIN.fullmatch(text) or not math.isfinite(value := float(text)):
        raise ValueError("is not a number")
    if value < 0:
        raise ValueError("is negative")
    if value >= 2**53 or 0 < value < 1e-15:
        raise ValueError("is out of range")
    return value


def parse_count(text: str, mark: str | None) -> int:
    value = parse_number(text, mark)
    if not value.is_integer():
        raise ValueError("is not a whole number")
    # A spreadsheet shows 1048576 as 1.05E+06, and saves what it shows. R's 1e+06 is exact.
    mantissa, exponent, _ = text.lower().partition("e")
    digits = sum(map(str.isdigit, mantissa))
    if exponent and digits > 1 and math.log10(value or 1) >= digits:
        raise ValueError(
            "may have been rounded by a spreadsheet; save the column with all its digits"
        )
    return int(value)
