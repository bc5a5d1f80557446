"""A code that speech recognition broke up: "LS6, 2QT", "P and 462018", "B, Kate for Kilo".

Only a pattern can tell that such pieces belong together.
"""

from collections.abc import Iterable, Iterator

from slotwise.values.grammar import Grammar, either, folded
from slotwise.values.spelling import ALPHABET, Piece

_SOUNDS_LIKE = {"and": "n", "are": "r", "our": "r", "be": "b", "queue": "q", "see": "c"}
_SOUNDS_LIKE |= {"sea": "c", "tea": "t", "why": "y", "you": "u"}
_LETTER = Grammar(rf"\b(?P<word>{either(_SOUNDS_LIKE)}),?~\Z")
_PAUSE = Grammar(r"[,.]?~?|[-_/]")
_SPELLING_WORD = Grammar(rf",?~[a-z]{{2,5}}~(?:for|as~in)~(?={either(ALPHABET)}\b)")


def rejoined(text: str, pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Runs of these pieces across pauses, with the letters that were written as words."""
    plain = folded(text)
    run: list[Piece] = []
    for piece in _with_misheard(plain, pieces):
        if run and not _is_pause(plain, run[-1].end, piece.start):
            yield run
            run = []
        run.append(piece._replace(joint=plain[run[-1].end : piece.start] if run else ""))
    if run:
        yield run


def _with_misheard(plain: str, pieces: Iterable[Piece]) -> Iterator[Piece]:
    """A word counts as a letter only beside another letter, and "and" only after one."""
    last = Piece(0, 0, "", "")
    for piece in pieces:
        word = _LETTER.before(plain, piece.start, reach=10)
        if word and word.start() >= last.end:
            follows_letter = last.characters.isalpha() and _is_pause(plain, last.end, word.start())
            starts_with_letter = piece.characters[0].isalpha() and piece.characters not in "ai"
            if follows_letter or (starts_with_letter and word["word"] != "and"):
                yield Piece(*word.span("word"), _SOUNDS_LIKE[word["word"]], "spoken")
        yield piece
        last = piece


def _is_pause(plain: str, start: int, end: int) -> bool:
    """In "Kate for Kilo" the last word gives the letter, however the first was written."""
    spelling_word = _SPELLING_WORD.after(plain, start)
    if spelling_word and spelling_word.end() == end:
        return True
    return bool(_PAUSE.regex.fullmatch(plain, start, end))
