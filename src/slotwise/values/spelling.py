"""Characters said one at a time, "k as in kilo, x, double four"."""

import re
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from slotwise.values.grammar import Grammar, either, folded
from slotwise.values.number_words import BELOW_100, ONSET, SMALL, TEEN, TEN, THINGS, UNIT, count

ALPHABET = (
    "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar "
    "papa quebec romeo sierra tango uniform victor whiskey xray yankee zulu"
).split()
LETTER_NAMES = {
    word: word[0] for word in [*ALPHABET, "alfa", "juliett", "whisky", "x-ray", "x ray"]
}
_SOUNDED = {word: word[0] for word in "bee cee dee gee jay kay pee tee vee zed zee".split()}
_SOUNDED |= {"aitch": "h", "haitch": "h", "eff": "f", "ess": "s", "ex": "x", "el": "l", "em": "m"}
LETTER_NAMES |= _SOUNDED
# These are letters only among spoken characters: "ee 1234" is typed, and "why" is a word.
_LIKE_TYPED = {"ay": "a", "ee": "e", "ell": "l", "en": "n", "ar": "r", "wye": "y"}
_LIKE_WORDS = {"aye": "a", "see": "c", "sea": "c", "eye": "i", "pea": "p", "cue": "q"}
_LIKE_WORDS |= {"queue": "q", "tea": "t", "you": "u", "why": "y"}
_UNSURE = _LIKE_TYPED | _LIKE_WORDS
_MARKS = {"dash": "-", "hyphen": "-", "slash": "/"}
OH = "°"  # stands for a spoken "oh", which is a zero unless a pattern wants a letter

# A text without one of these has nothing spelt out, and need not be taken apart.
CHARACTERS = Grammar(
    rf"\d|(?<![\w'])(?:[b-hj-z]|(?={ONSET}){BELOW_100}|{either(ALPHABET)})(?![\w'])"
)
_PIECE = Grammar(
    rf"""(?<![^\W_])(?<!['@])(?:
      (?:(?:capital|letter)~)?(?:(?P<times>double|triple|treble)[ -])?
      (?: (?P<spelt>[a-z])(?:,?~(?:as~in|like)~[a-z]+|~(?:for|as)~(?P=spelt)[a-z]+)
        | (?:{either(_SOUNDED)}~(?:for|as~in)~)?(?P<name>{either(LETTER_NAMES)})
        | (?P<unsure>{either(_UNSURE)})
        | (?P<oh>oh|o)
        | (?P<letter>[a-z])
        | (?={ONSET})(?P<number>{UNIT}~hundred~and~{BELOW_100}|{BELOW_100}~hundred
            |{BELOW_100}~thousand(?:~{UNIT}~hundred(?:~{BELOW_100})?)?(?:~and~{BELOW_100})?
            |{TEN}(?:[ -]{UNIT})?|{TEEN}|{UNIT}|zero|nought)
        | (?P<typed>[a-z]{{0,20}}[0-9][a-z0-9]{{0,40}})
      )
    | (?P<mark>{either(_MARKS)})
    | (?P<word>[a-z]{{2,20}})
    )(?![^\W_]|['@])"""
)
_FILLERS = frozenset("uh um er erm uhm ah".split())
_COMMON = frozenset(
    """am an and are as at be but by can code do for from had has have he her hi his id if in is it
    its me my no not now of ok on or our out pin ref reg so sure the then to try up us use was we
    with yes yeah yep you your that this what under over just like its im need want
    pls plz thx btw""".split()
)
_HOMOPHONES = {"for": "4", "won": "1", "ate": "8", "too": "2"}
_DIGIT_WORD = Grammar(
    rf"~(?:{UNIT}|oh|zero|double|triple)\b(?!~(?:{THINGS}|hundred|thousand|[ap]\.?~?m)\b)"
)
_SPOKEN_NEXT = Grammar(
    rf""",?~(?:[b-hj-z]|{either([*LETTER_NAMES, *_LIKE_TYPED])}|{BELOW_100}|oh|zero|double|triple)
    (?![\w'])(?!~{THINGS}\b)"""
)
_MESSAGE_END = re.compile(r"[. ]*\Z")
_COUNTED = Grammar(rf"~{THINGS}\b")
_VERB = Grammar(r"~(?:need|want|have|had|am|was|think|just|can|would|will|do|did|got|also|mean)\b")
_HYPHENATED = re.compile(r"-\d")
_POSTCODE_END = re.compile(r"\d(?!st|nd|rd|th|lb|hr|ft)[abd-hjlnp-uw-z]{2}")  # a British one's
_GAP = re.compile(r" {0,3}[-_,./()]{0,2} {0,3}")


class Piece(NamedTuple):
    """A word of a text, and the characters that it stands for."""

    start: int
    end: int
    characters: str
    kind: str  # "spoken", "typed", or "word" for plain letters that may belong or not
    joint: str = ""  # what was typed between the piece before and this


Run = Sequence[Piece]


def runs(text: str, over_commas: bool = False) -> Iterator[list[Piece]]:
    """Each stretch of pieces with no more than punctuation or an "um" between them."""
    plain, in_capitals = folded(text), is_shouted(text)
    run: list[Piece] = []
    reached = 0
    for match in _PIECE.regex.finditer(plain):
        gap, reached = plain[reached : match.start()], match.end()
        piece = _piece(
            match, run, capitals=text[match.start() : reached].isupper() and not in_capitals
        )
        if run and not (piece and _joins(run[-1], gap, piece, over_commas)):
            yield run
            run = []
        if piece and (piece.characters not in _FILLERS or plain.startswith("-", reached)):
            run.append(piece._replace(joint=gap) if run else piece)
    if run:
        yield run


def is_shouted(text: str) -> bool:
    """Whether a whole sentence is in capitals, so that they mark no code."""
    return len(text) > 24 and text.isupper()


def _piece(match: re.Match[str], run: Run, capitals: bool) -> Piece | None:
    """None for a word that is surely no part of a value."""
    (start, end), word = match.span(), match["word"]
    if match["unsure"] and (capitals or not _is_letter(match, run)):
        if match["times"]:
            return None
        word = match["unsure"]
    if word in _HOMOPHONES and _is_among_digits(match, run):
        return Piece(start, end, _HOMOPHONES[word], "spoken")
    if word:
        return Piece(start, end, word, "word") if capitals or word not in _COMMON else None
    if match["name"] and (capitals or _HYPHENATED.match(match.string, end)):
        return Piece(start, end, match[0], "word")  # DELTA-20 is no D20
    characters = _characters(match)
    if match[0] == "i" and _VERB.after(match.string, end):
        return None
    if len(characters) < 3 and characters.isdigit() and _COUNTED.after(match.string, end):
        return None
    return Piece(
        start, end, characters, "typed" if match["typed"] and not match["times"] else "spoken"
    )


def _is_letter(match: re.Match[str], run: Run) -> bool:
    """Whether an "ee" or a "why" stands among characters that are said one at a time."""
    text, end = match.string, match.end()
    gap = text[run[-1].end : match.start()] if run else ""
    follows = gap in (" ", ", ") and run[-1].kind == "spoken"
    leads = bool(_SPOKEN_NEXT.after(text, end))
    if match["unsure"] in _LIKE_TYPED or match["times"]:
        return follows or leads
    is_under_way = follows and len(run) > 1 and run[-2].kind == "spoken"
    is_under_way = is_under_way and run[-1].characters != "i"  # "oh I see"
    return is_under_way and gap == " " and (leads or bool(_MESSAGE_END.match(text, end)))


def _is_among_digits(match: re.Match[str], run: Run) -> bool:
    before = [each for each in run[-2:] if each.kind == "spoken" and not each.characters.isalpha()]
    return len(before) == 2 and bool(_DIGIT_WORD.after(match.string, match.end()))


def _joins(last: Piece, gap: str, piece: Piece, over_commas: bool) -> bool:
    """Between single characters a comma or full stop is a pause. After more, it is an end."""
    if gap == " ":
        return True
    if not _GAP.fullmatch(gap) or gap == " / ":
        return False
    if ". " in gap:
        return last.end - last.start == 1 == piece.end - piece.start
    if _POSTCODE_END.fullmatch(piece.characters) and not last.characters.isalpha():
        return True
    are_single = all(each.kind == "spoken" or len(each.characters) == 1 for each in (last, piece))
    return over_commas or are_single or ", " not in gap


def _characters(match: re.Match[str]) -> str:
    if match["mark"]:
        return _MARKS[match["mark"]]
    if (match["times"], match["unsure"]) == ("double", "you"):
        return "w"
    if match["number"]:
        once = str(count(match["number"]))
    elif match["unsure"]:
        once = _UNSURE[match["unsure"]]
    elif match["name"]:
        once = LETTER_NAMES[" ".join(match["name"].split())]
    else:
        once = OH if match["oh"] else match["spelt"] or match["letter"] or match["typed"]
    times = {"double": 2, "triple": 3, "treble": 3}.get(match["times"], 1)
    return once[0] * times + once[1:]


def fitting_parts(run: Run, fits: Callable[[Run], bool]) -> Iterator[Run]:
    """The longest parts of a run that fit, cut only where a value may well end.

    Digits that were said in one breath are never cut: that would give a part for the whole.
    """
    if len(run) > 40:
        return
    cuts = [0, *(at for at in range(1, len(run)) if _may_cut(run, at)), len(run)]
    reached = 0
    for start in cuts:
        for end in reversed(cuts):
            if reached <= start < end and fits(run[start:end]):
                reached = end
                yield run[start:end]


def _may_cut(run: Run, at: int) -> bool:
    left, right = run[at - 1], run[at]
    if right.joint in ("-", "_", ".", "/"):
        return False
    if "word" in (left.kind, right.kind) or "," in right.joint:
        return "spoken" not in (left.kind, right.kind) or left.kind != right.kind
    if left.kind == right.kind == "spoken":  # only an "oh", "a", "I" or "Mike" at either end
        starts = at == 1 or run[at - 2].kind == "word"
        ends = at == len(run) - 1 or run[at + 1].kind == "word"
        outer = [left] * starts + [right] * ends
        return any(_may_be_a_word(piece) for piece in outer)
    lengths = sorted(len(piece.characters) for piece in (left, right))
    if (left.characters + right.characters).isdigit():
        return lengths[0] < 3 and lengths[1] > 4
    return lengths[1] > 2


def _may_be_a_word(piece: Piece) -> bool:
    is_named = piece.characters.isalpha() and len(piece.characters) == 1 < piece.end - piece.start
    return is_named or piece.characters in (OH, "a", "i")


def spell(characters: str, random: Random, oh: bool = True) -> str:
    """Letters and digits as speech recognition writes them when they are said one at a time."""
    zero, with_words = random.choice(["oh", "zero"]) if oh else "zero", random.random() < 0.2
    said = []
    for match in re.finditer(r"(\d)\1{1,2}|[^ ]", characters.lower()):
        character, times = match[0][0], len(match[0])
        if character.isdigit():
            word = SMALL[int(character)].replace("zero", zero)
        elif character.isalpha() and with_words:
            word = f"{character} {random.choice(['for', 'as in'])} {ALPHABET[ord(character) - 97]}"
        else:
            word = {"-": "dash", "/": "slash"}.get(character, character)
        if times > 1 and random.random() < 0.4:
            said += ["double" if times == 2 else "triple", word]
        else:
            said += [word] * times
    return " ".join(said)
