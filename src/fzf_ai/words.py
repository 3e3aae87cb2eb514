"""What counts as a word and as the same letter, for the index and for queries alike."""

from stringzilla import translate

_FIRST_CJK = "\u2e80"
# Bytes past ASCII stay, for `unicode_words` to split.
_TO_ASCII_WORDS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()


def is_word_character(character: str) -> bool:
    """Letters and digits, except in the scripts that put no spaces between words."""
    return character < _FIRST_CJK and character.isalnum()


def fold(text: str) -> str:
    """Lower case of the same length, so that a position in it is a position in `text`."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().replace("ς", "σ")


def spaced_words(text: bytes) -> bytes:
    """The folded words of UTF-8 text, with spaces between. Those that are not ASCII still need `unicode_words`."""
    spaced: bytes = translate(text, _TO_ASCII_WORDS)
    return spaced


def unicode_words(text: str) -> list[str]:
    """Folded words, and each other character, such as 設 or 🎉, as a word of its own."""
    text = fold(text)
    others = [character for character in set(text) if not is_word_character(character)]
    return [*text.translate(dict.fromkeys(map(ord, others), " ")).split(), *filter(" ".__ne__, others)]
