"""The numbers of a list's items, in digits, letters or Roman numerals."""

_ROMAN = {
    1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v", 4: "iv",
    1: "i",
}  # fmt: skip


def numeral(number: int, form: str) -> str:
    """`form` is as Word names it, such as `lowerLetter` or `upperRoman`."""
    text = "" if form == "none" else str(number).zfill(2 if form == "decimalZero" else 1)
    if form.endswith("Letter") and 0 < number < 1000:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif form.endswith("Roman") and 0 < number < 4000:
        text = ""
        for value, letters in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if form.startswith("upper") else text
