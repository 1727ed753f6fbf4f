"""Say numbers, years, money and times in words."""

import re

NUMERAL = (
    r"[$£€₹#]?(?:\d{1,2}:\d\d(?!\d)|\d+(?:,\d{3}(?!\d))*(?:\.\d+)?)"
    r"(?:%|(?:st|nd|rd|th|['’]?s|k|m|bn?)(?![^\W_]))?"
)
_PARTS = re.compile(r"(\D?)([\d,:]+)(?:\.(\d+))?(.*)")
_MONEY = {
    "$": ("dollar", "cents"),
    "£": ("pound", "pence"),
    "€": ("euro", "cents"),
    "₹": ("rupee", "paisa"),
}
_SCALES = {"k": "k", "m": "million", "b": "billion", "bn": "billion"}
_LONGEST = 13
"""More digits than a trillion has are read one by one."""


def say(numeral: str) -> list[str]:
    """Give the words for something that matches `NUMERAL`.

    >>> say("1999"), say("$3")
    (['nineteen', 'ninety', 'nine'], ['three', 'dollars'])
    """
    sign, whole, fraction, suffix = _PARTS.findall(numeral)[0]
    if sign in _MONEY:
        return _money(whole, fraction, suffix, *_MONEY[sign])
    if suffix in ("st", "nd", "rd", "th"):
        return _count(whole, "ordinal")
    is_year = re.fullmatch(r"1[1-9]\d\d|20\d\d", whole) and not fraction
    words = _count(whole, "year") if is_year else _amount(whole, fraction)
    if suffix in ("s", "'s"):
        words[-1] += "'s"
    unit = "percent" if suffix == "%" else _SCALES.get(suffix)
    return ["number"] * (sign == "#") + words + ([unit] if unit else [])


def _money(whole: str, fraction: str, suffix: str, unit: str, cents: str) -> list[str]:
    if suffix in _SCALES:
        return [*_amount(whole, fraction), _SCALES[suffix], *[unit + "s"] * (suffix != "k")]
    if len(fraction) == 2 and fraction != "00":
        change = _count(fraction.lstrip("0"))
        return [*change, cents] if whole == "0" else _count(whole) + change
    fraction = fraction.rstrip("0")
    return [*_amount(whole, fraction), unit if whole == "1" and not fraction else unit + "s"]


def _amount(whole: str, fraction: str) -> list[str]:
    hours, _, minutes = whole.partition(":")
    if minutes:
        return _count(hours.lstrip("0") or "12") + (
            ["o'clock"] if minutes == "00" else _count(minutes)
        )
    if whole in ("808", "911", "404", "101"):
        return _digits(whole)
    return _count(whole) + (["point", *_digits(fraction)] if fraction else [])


def _digits(digits: str) -> list[str]:
    return ["oh" if digit == "0" else _count(digit)[0] for digit in digits]


def _count(whole: str, kind: str = "cardinal") -> list[str]:
    from num2words import num2words

    digits = re.sub(r"\D", "", whole)
    if len(digits) > _LONGEST or (len(digits) > 1 and digits[0] == "0"):
        return _digits(digits)
    return [word for word in re.findall("[a-z]+", num2words(int(digits), to=kind)) if word != "and"]
