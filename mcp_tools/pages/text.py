"""Measure text in a way that is fair to every script."""


def weight(text: str) -> int:
    """Roughly the length it would have in English: a Chinese character counts as three."""
    if text.isascii():
        return len(text)
    return len(text) + 2 * sum("\u3040" <= character <= "\ud7af" for character in text)
