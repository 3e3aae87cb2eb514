"""What counts as a word and as the same letter, for the index and for queries alike."""

from stringzilla import translate

_FIRST_CJK = "\u2e80"
# Bytes past ASCII stay, for `spaced_unicode_words` to split.
_TO_ASCII_WORDS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()


def is_word_character(character: str) -> bool:
    """Letters and digits, except in the scripts that put no spaces between words."""
    return character < _FIRST_CJK and character.isalnum()


def fold(text: str) -> str:
    """Lower case of the same length, so that a position in it is a position in `text`."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().replace("ς", "σ")


def spaced_words(text: bytes) -> bytes:
    """The folded words of UTF-8 text, with spaces between. Those that are not ASCII may still hold several."""
    spaced: bytes = translate(text, _TO_ASCII_WORDS)
    return spaced


def spaced_unicode_words(text: str) -> str:
    """Splits what `spaced_words` gave: a character such as 設 or 🎉 is a word of its own."""
    text = fold(text)
    apart = {ord(each): each if each.isascii() or is_word_character(each) else f" {each} " for each in set(text)}
    return text.translate(apart)
