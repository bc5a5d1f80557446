"""The `time` type: clock times, typed or spoken. Date libraries misread these, hence a grammar."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, time
from random import Random

from slotwise.values import half_day
from slotwise.values.durations import Duration
from slotwise.values.grammar import TAKING_BACK, Grammar, either, folded
from slotwise.values.half_day import DAY, clock, minutes_of
from slotwise.values.number_words import (
    BELOW_100,
    JOIN,
    ONSET,
    ORDINAL,
    SMALL,
    TEEN,
    TEN,
    UNIT,
    count,
    in_words,
    is_pronoun,
)
from slotwise.values.ordered import Ordered
from slotwise.values.readings import Context, Mention, Readings, sure, weighed

_HOUR = rf"""(?:(?:2[0-4]|[01]?\d)(?!\d)|twenty{JOIN}(?:one|two|three)\b
    |(?:{either(SMALL[1:])}|twenty)(?:\b|(?=ish)))"""
_MINUTE = rf"""(?:(?:twenty|thirty|fou?rty|fifty)(?:{JOIN}{UNIT})?|(?:oh|o|zero){JOIN}{UNIT}
    |{TEEN}|[1-5]\d(?![:.]?\d)|five(?=~[ap]\.?~?m\b))\b"""
_FIVES = rf"(?:twenty{JOIN}five|five|ten|twenty|5|10|15|20|25)"
_MAY_START_RANGE = ("5", "10", "15", "five", "ten")  # "10 to 5", which is then read as its start
_NAMED = r"(?:noon|mid-?day|midnight)"
_PART = "morning|afternoon|evening|night|arvo"
_MONTH = "jan|feb|mar(?:ch)?\\b|apr|june?\\b|july?\\b|aug|sep|oct|nov|dec"
_COUNTED = rf"""(?:-|~?)(?:%|(?:st|nd|rd|th|k)\b|{_MONTH}
    |(?:min|minute|hour|day|night|week|month|year|star|people|person|adult|guest|ticket|dollar
       |pound|thousand)s?\b|of~(?:us|them)\b)|{JOIN}(?:{BELOW_100}|{ORDINAL})|~and~a~half|[/,]\d"""
_WHILE = rf"""(?:half~|(?:a~)?quarter~of~)?(?:a~couple~of|a~few|an?|\d{{1,3}}(?:\.\d)?|{BELOW_100})
    (?:~and~a~half)?~?(?:minutes?|mins?|(?:hours?|hrs?)
        (?:~and~a~half|~(?:and~)?(?:\d\d?|{BELOW_100})~?min(?:ute)?s?)?)"""
_FRACTIONS = {"half": 30, "1/2": 30, "quarter": 15, "quater": 15, "qtr": 15, "1/4": 15}
_NEW_TIME = rf"(?:ten|eleven|twelve|1[012])~{_MINUTE}(?!{_COUNTED})"  # in "for two ten thirty"
_WITH_MINUTES = rf"{_HOUR}(?:[:.]\d|~{_MINUTE}(?!{_COUNTED}))"
# Speech recognition writes "7-30" and "5, 30 pm". Without an "at", "10-15" may be a range.
_AFTER_AT = "|".join(
    rf"(?<=\b{word}[ ]{hour})" for word in ("at", "around", "about") for hour in (r"\d", "1[012]")
)
_BROKEN = rf"""(?:-|,[ ]?)(?=(?:00|15|[2-5][05])~?[ap]\.?m)
    |(?:-(?=0[05]|25|[3-5][05])|(?:{_AFTER_AT})-(?=15|20))(?=\d\d\b(?!-\d|{_COUNTED}))"""
_TIME = Grammar(
    rf"""(?<![^\Wt])(?<![$£€])(?<!\d[:./,])
    (?=\d|{ONSET}|half|q[ut]|an?[ ]|in[ ]|oh?[ ]|noon|mid|to|hundred|{_PART})
    (?<!(?<!-\d\d)t)  # of all letters, a time may follow only the T of 2027-03-05T14:30
    (?: (?!(?<=good[ ])(?:{_PART}))(?!\A(?:{_PART}),)(?!(?<=the[ ])\w+~one\b)
        (?P<part_before>{_PART}|tonight),?~(?:(?:at|around|about|say)~){{0,2}})?
    (?: (?!(?<=for[ ]){_WHILE}~(?!to~))(?!a~few)
        (?P<shift>{_WHILE}|(?:a~)?quarter(?=~\w+~{_WITH_MINUTES})
            |(?:{_FIVES}|half)(?=~past~{_WITH_MINUTES}))
        ~(?P<way>before|after|earlier~than|later~than|(?:short|shy|ahead)~of|prior~to
            |(?:past|to|till?)(?=~{_WITH_MINUTES}))~)?
    (?:
        (?P<date>\d{{1,4}}-\d\d?-\d{{2,4}}(?![:.]?\d))
      | (?P<relative>in~(?:about~)?{_WHILE}|{_WHILE}~(?:from~now|ago|later|earlier))
      | (?P<offset>(?:a~(?=q))?{either(_FRACTIONS)}
            |(?<!by[ ])(?<!back[ ])(?<!forward[ ])(?:\d\d?|{BELOW_100})~?min(?:ute)?s?
            |(?:\d\d?|{BELOW_100})(?=~past)
            |(?<!from[ ])(?<!for[ ])(?<!of[ ])(?:{_FIVES}(?=~t|~after)|(?:ten|twenty)(?=~of)))
        {JOIN}(?P<direction>past|passed|after|to|till?|before|of){JOIN}(?P<base>{_NAMED}\b|{_HOUR})
        (?![:.]\d|~{_MINUTE}(?!{_COUNTED})|~(?:people|min|hour|day))
      | half~(?P<half>{_HOUR})
      | (?P<packed>(?:2[0-4]|[01]?\d)[0-5]\d)(?![.,]?\d)(?:~?(?:hours|h)\b|(?!{_COUNTED}))
      | (?:(?:12(?::00)?|twelve)~?(?:o'?clock~)?)?(?P<named>{_NAMED})
      | (?P<zero>(?:oh|o|zero)~(?={UNIT}~(?:hundred|{_MINUTE})))?(?P<hour>{_HOUR})
        (?: (?:[ ]?:[ ]?|[.;h]|[ ](?!{_NEW_TIME})|{_BROKEN})
            (?P<minute>[0-5]\d)(?::[0-5]\d(?<=:\d\d:\d\d))?(?![:.]?\d)
          | {JOIN}(?!\d|{_NEW_TIME})(?P<spoken_minute>{_MINUTE})
          | ~(?P<hundred>hundred)\b(?:~hours)?(?!~(?:and~)?{BELOW_100})
          | (?P<h>h)\b
          | (?![:.]\d|{_COUNTED})
        )
      | (?P<other>{TEN}{JOIN}{UNIT}|hundred~and~{BELOW_100})
    )
    (?:~?(?:o['"]?~?clock|hrs|(?<=1[3-9]|2[0-3])hr)\b|(?<=\d)h\b)?
    (?:-?ish\b)?
    (?:(?:~in~the~|~?)(?P<meridiem>[ap])(?:\.[ ]?m\b\.?|[ ]?m\b|(?<=\d[ap])\b))?
    (?:{TAKING_BACK}(?P<meridiem_meant>[ap])\.?[ ]?m\b(?![ ]i\b))?
    (?:,?~(?:in~(?:the~)?|at~|this~|that~|last~|tomorrow~|yesterday~|(?:on~)?[a-z]{{3,6}}day~|to)?
        (?:early~|late~(?:at~)?)?(?P<part_after>{_PART}|(?<!,[ ])eve(?!~[a-z])|(?<=to)nite)\b
        (?!,?~(?:at|around|about)~(?:{_HOUR}|half|quarter)))?
    (?:~(?P<sum>plus|minus|less)~(?!a~few)(?P<sum_shift>{_WHILE}))?
    (?:-?ish\b)?(?(date)|(?!\w))"""
)
# The first number of "for 2 10 pm" or "March 5 10 am" may be no hour.
_TWO_NUMBERS = Grammar(r"\w+~(?P<hour>five|ten|eleven|twelve|1[012])~?(?P<meridiem>[ap])\.?~?m\.?")
_TAKES_NUMBER = Grammar(rf"\b(?:for|of|(?P<month>(?:{_MONTH}|may)[a-z]*))~\Z")
# In "push it 15 minutes to 6:30" the time is where it ends up.
_MOVING = Grammar(
    r"""\b(?:by|back|forward|up|another
    |(?:mov|push|delay|shift|bump|extend|postpon)\w*(?:~(?!to\b)\w+){0,3})~\Z"""
)


class Time(Ordered):
    name = "time"
    wanted = "a time of day"
    recurs = False

    def scan(self, text: str) -> Iterator[Mention]:
        text = folded(text)
        for match in _TIME.regex.finditer(text):
            if match["date"] or match["other"] or is_pronoun(text, match.start()):
                continue
            if match["relative"]:  # no clock is at hand to count from
                yield Mention(*match.span(), sure(" ".join(match[0].split())))
            else:
                yield self._mention(match)

    def _mention(self, match: re.Match[str]) -> Mention:
        found = match.groupdict("")
        readings = self._readings(found)
        if found["way"].startswith("t") and not found["shift"].endswith("quarter"):
            unmoved = self._readings(found | {"shift": ""})
            if _MOVING.before(match.string, match.start()):
                start = match.end() - len(match.string[match.end("way") : match.end()].lstrip())
                return Mention(start, match.end(), unmoved)
            readings = weighed([*readings, *((value, weight / 2) for value, weight in unmoved)])
        return Mention(*match.span(), _or_its_last_number(match, readings))

    def _readings(self, found: dict[str, str]) -> Readings:
        hour, minutes = _hour_and_minutes(found)
        if found["shift"]:
            sign = 1 if found["way"].startswith(("after", "later", "past")) else -1
            minutes += sign * _minutes_in(found["shift"])
        if found["sum"]:
            minutes += (1 if found["sum"] == "plus" else -1) * _minutes_in(found["sum_shift"])
        options = self._on_the_clock(found, hour, minutes)
        if found["direction"].startswith("t") and found["offset"] in _MAY_START_RANGE:
            share = 0.35 if found["offset"].isdigit() else 0.1
            start = half_day.both_halves(60 * count(found["offset"]))[0][0]
            options = [(value, weight * (1 - share)) for value, weight in options]
            options.append((start, share))
        return weighed(options)

    def _on_the_clock(
        self, found: dict[str, str], hour: int, minutes: int
    ) -> list[tuple[str, float]]:
        part = found["part_after"] or found["part_before"]
        meridiem = found["meridiem_meant"] or found["meridiem"]
        if 1 <= hour <= 12 and (meridiem or part):
            if meridiem:
                late = meridiem == "p"
            elif part.endswith(("night", "nite")):
                late = 5 <= hour < 12
            else:  # "a quarter to twelve in the morning" is just before noon
                late = part != "morning" or (hour == 12 and minutes < 0)
            return [(clock(60 * (hour % 12 + 12 * late) + minutes), 1)]
        if not 1 <= hour <= 12 or _is_24_hour(found):
            return [(clock(60 * hour + minutes), 1)]
        as_written = self._is_all_day and bool(found["minute"] or found["packed"])
        return half_day.both_halves(60 * hour + minutes, as_written)

    @property
    def _is_all_day(self) -> bool:
        """A slot that says it takes any time, as a timetable's does."""
        return (self.options.min, self.options.max) == ("00:00", "23:59")

    def weigh(self, text: str, found: tuple[Mention, ...], at: int, context: Context) -> Readings:
        readings = found[at].readings
        if len(readings) == 1:
            return readings
        allowed = [value for value, _ in readings if not self.outside(value, None)]
        said = context.said
        offered = [each for each in self.find(said) if half_day.is_more_than_a_number(said, each)]
        return half_day.settled(half_day.Scene(text, found, at, allowed, context, offered))

    def amend(self, text: str, context: Context) -> Readings:
        if not (context.held and self.is_value(context.held)) or self.find(text):
            return ()
        return half_day.answered(folded(text), context.held, context.said)

    def is_value(self, text: str) -> bool:
        return half_day.is_clock(text)

    def to_python(self, value: str) -> time:
        return time.fromisoformat(value)

    def limit(self, text: str) -> str:
        if text == "24:00":
            return "23:59"
        return super().limit(text.zfill(5) if re.fullmatch(r"\d:\d\d", text) else text)

    def outside(self, value: str, today: date | None) -> str | None:
        opens, closes = self.options.min or "00:00", self.options.max or "23:59"
        if opens > closes:  # over midnight
            return f"{value} is outside {opens} to {closes}" if closes < value < opens else None
        if value < opens:
            return f"{value} is before the earliest time, {opens}"
        return f"{value} is after the latest time, {closes}" if value > closes else None

    def invent(
        self, like: str, words: Sequence[str], random: Random, today: date | None = None
    ) -> str:
        opens, closes = (
            minutes_of(self.options.min or "00:00"),
            minutes_of(self.options.max or "23:59"),
        )
        if not (self.options.min or self.options.max) and random.random() < 0.85:
            opens, closes = 7 * 60, 22 * 60
        step = random.choice([60, 60, 30, 30, 15, 5])
        return clock(opens + random.randrange(0, (closes - opens) % DAY + 1, step))

    def speak(
        self, value: str, random: Random, spoken: bool = False, today: date | None = None
    ) -> str:
        hours, minutes = divmod(minutes_of(value), 60)
        if value in ("12:00", "00:00") and random.random() < 0.4:
            return random.choice(["noon", "midday"]) if hours else "midnight"
        if not spoken and (hours > 12 or hours < 10) and random.random() < 0.15:
            return value
        face, named = _clock_face(hours, minutes, random, spoken)
        bare = self.read(face)
        if bare and bare.value == value and random.random() < 0.45:
            return face
        letter = "a" if named < 12 else "p"
        part = "morning" if named < 12 else "afternoon" if named < 18 else "evening"
        endings = [f" {letter}m"] + [f" in the {part}"] * (named != 0)
        if spoken:
            endings.append(f" {letter} m")
        else:
            endings += [f" {letter}.m.", f" {letter.upper()}M"]
            if face[-1].isdigit():
                endings += [f"{letter}m"] * 3
        return face + random.choice(endings)


def _hour_and_minutes(found: dict[str, str]) -> tuple[int, int]:
    """The hour that was named, and the minutes to add to it."""
    if found["packed"]:
        return divmod(int(found["packed"]), 100)
    said = found["base"] or found["half"] or found["named"] or found["hour"]
    hour = {"noon": 12, "midday": 12, "mid-day": 12, "midnight": 0}.get(said) or count(said)
    if found["half"]:
        return hour, 30
    if offset := found["offset"]:
        sign = 1 if found["direction"] in ("past", "passed", "after") else -1
        return hour, sign * _offset_minutes(offset)
    return hour, count(found["minute"] or found["spoken_minute"])


def _offset_minutes(offset: str) -> int:
    return _FRACTIONS.get(offset.split()[-1]) or count(re.sub(r" *min.*", "", offset))


def _minutes_in(length: str) -> int:
    if not re.search("min|h(?:ou)?r", length):
        return _offset_minutes(length)
    lengths = Duration()
    value = lengths.normalise(length) or ""
    return int(lengths.to_python(value).total_seconds() // 60) if lengths.is_value(value) else 0


def _or_its_last_number(match: re.Match[str], readings: Readings) -> Readings:
    """With the reading in which the first of two numbers is a count, or a day of the month."""
    numbers = _TWO_NUMBERS.regex.fullmatch(match[0])
    word = numbers and _TAKES_NUMBER.before(match.string, match.start(), reach=12)
    if not (numbers and word):
        return readings
    hour = count(numbers["hour"]) % 12 + 12 * (numbers["meridiem"] == "p")
    return weighed([*readings, (clock(60 * hour), 10 if word["month"] else 1.5)])


def _is_24_hour(found: dict[str, str]) -> bool:
    """Whether an hour up to twelve is put in a way that leaves no doubt: 07:30, 1030, noon."""
    if found["zero"] or found["hundred"] or found["named"] or len(found["packed"]) == 4:
        return True
    return (found["hour"] or found["base"]).startswith(("0", "noon", "mid"))


def _clock_face(hours: int, minutes: int, random: Random, spoken: bool) -> tuple[str, int]:
    """A time without its half of the day, and the hour that it names, out of 24."""
    ahead = minutes in (40, 45, 50) and random.random() < 0.3
    named = (hours + ahead) % 24
    hour = named % 12 or 12
    said = in_words(hour) if spoken or random.random() < 0.15 else str(hour)
    if ahead:
        return f"{ {40: 'twenty', 45: 'quarter', 50: 'ten'}[minutes] } to {said}", named
    if minutes == 0:
        faces = [said, said, f"{said} o'clock"] + [f"{hour}:00"] * (not spoken)
    elif spoken:
        faces = [f"{said} {'oh ' * (minutes < 10)}{in_words(minutes)}"] * 2
    else:
        faces = [f"{hour}:{minutes:02}"] * 5 + [f"{hour}.{minutes:02}"]
    past = {10: ["ten past"], 15: ["quarter past"], 20: ["twenty past"], 30: ["half past", "half"]}
    faces += [f"{words} {said}" for words in past.get(minutes, [])]
    return random.choice(faces), named
