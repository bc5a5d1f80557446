"""The phrases that say a date. `date_meaning` works out the days that each kind stands for."""

import re

from slotwise.values.calendar_days import HOLIDAYS, MONTHS, REGIONAL, WEEKDAYS
from slotwise.values.grammar import Grammar, either
from slotwise.values.number_words import BELOW_100, JOIN, ONSET, ORDINAL, TEEN, TEN, UNIT

OFFSETS = dict.fromkeys(["today", "todays", "tonight", "tonite"], 0)
OFFSETS |= dict.fromkeys(["this morning", "this afternoon", "this evening", "this arvo"], 0)
OFFSETS |= dict.fromkeys("tomorrow tomorrows tomorow tommorow tommorrow tmrw tmr tmw".split(), 1)
OFFSETS |= dict.fromkeys(["2moro", "2morrow", "tomoz"], 1)
OFFSETS |= {"yesterday": -1, "last night": -1, "night before last": -2}

_SHORT_DAYS = "mon tue tues wed weds thu thur thurs fri sat sun".split()
WEEKDAY = rf"{either([*WEEKDAYS, *_SHORT_DAYS])}\b"
_OTHER_MONTHS = "sept febuary feburary janurary".split()
MONTH = rf"{either({*MONTHS, *_OTHER_MONTHS, *(month[:3] for month in MONTHS)})}(?![a-z])"
_FULL_MONTH = either(month for month in MONTHS if month != "may")
_NUMERAL = r"(?:3[01]|[12]\d|0?[1-9])"
_RANK = rf"(?:{_NUMERAL}(?:st|nd|rd|th)\b|{ORDINAL})"
# After a name, speech recognition writes "the second of May" as it would a king's number.
ROMAN = {numeral: day for day, numeral in enumerate("ii iii iv v vi vii viii ix x".split(), 2)}
_NO_DAY = r"""(?![:.]?\d|,(?!\d{4})\d|~?(?:[ap]\.?~?m\b|o'?clock|%)
    |~(?:people|nights?|days?|weeks?|hours?|minutes?|of~us)\b)"""
DAY = rf"(?:{_RANK}|(?:{_NUMERAL}|{BELOW_100}){_NO_DAY})"
# In "for 2 March 5" the month goes with the number after it.
_A_COUNT = rf"""(?:(?<=for[ ])|(?<=of[ ])|(?=one))\w+~{MONTH}\.?~{_NUMERAL}\b{_NO_DAY}
    (?!~[a-z]+s\b)"""
_SPOKEN_PART = rf"(?:(?:oh|o|zero)~{UNIT}\b|{BELOW_100})"
_SPOKEN_YEAR = rf"""(?:(?:nineteen|twenty){JOIN}(?:{TEN}(?:{JOIN}{UNIT})?|{TEEN}|(?:oh|o)~{UNIT})
    |two~thousand(?:~(?:and~)?{BELOW_100})?)\b"""
_YEAR = rf"(?:(?:1[89]|2[01])\d\d(?![:.]?\d|~?h)|{_SPOKEN_YEAR}|'\d\d|(?:this|next|last)~year)"
# Without its century, a year is a number that is unlikely to be an hour or a count.
_SHORT_YEAR = rf"""(?:[4-9]\d|(?<!-)(?:2[5-9]|3\d)(?=[.?!]?\Z)|(?<=[a-z]-)\d\d
    |(?<=[a-z][ ])(?:0\d|1[3-9]|2[0-4])(?=[.?!]?\Z)|(?<=[a-z])\d\d
    |(?!twenty|thirty){TEN}(?:{JOIN}{UNIT})?)\b(?![:.,]?\d|~?%|~(?:[a-z]+s|people)\b)"""
_BEFORE_YEAR = r"(?:,~?|~(?:of~|in~(?:the~year~)?)?|[-/]|\.(?=\d{4})|~-~(?=20\d\d)|(?<=[a-z]))"
_THEN_YEAR = rf"(?:{_BEFORE_YEAR}(?P<year>{_YEAR}|{_SHORT_YEAR}))?"
_ON_WEEKDAY = rf"""(?:(?:(?:this|next|last|following)~)?(?:(?:up)?coming~)?
    (?P<weekday>{WEEKDAY})\.?(?:,~?|~)(?:on~)?(?:the~)?)?"""
_WHICH = r"""(?:this~coming|this~past|this|next~to~next|last~to~last|next|nxt|last|coming|upcoming
    |past|previous|following)"""
_UNIT = r"(?:(?:business~|working~)?day|night|week|wk|fortnight|month|year)s?\b"
_MANY = rf"(?:a~couple(?:~of)?|couple~of|a~few|several|an?|\d{{1,3}}|{BELOW_100})"
# Fewer than these belong to a time: "two hours before Friday's class".
_MANY_HOURS = rf"(?:1[2-9]|[2-9]\d|[1-9]\d\d|twelve|{TEN}(?:{JOIN}{UNIT})?)~?(?:hours?|hrs?)\b"
LENGTH = rf"""(?:{_MANY}(?:~and~a~half|~more)?~?{_UNIT}(?:~and~a~half)?
    (?:,?~(?:and~)?{_MANY}~{_UNIT})?|{_MANY_HOURS})"""
_HOLIDAY = either(re.sub(r"s (?=day|eve)", "'?s ", name) for name in [*HOLIDAYS, *REGIONAL])
LINK = r"(?:~?[-&]~?|~(?:to|till?|until|through|thru|and|or)~(?:the~)?)"  # between two days
_WHICH_MONTH = r"(?:this|next|last|the)~month"

# Of two kinds that match at one place, the earlier is taken.
KINDS = {
    "year_first": r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:t[\d:]+z?)?",
    "numeric": rf"""{_ON_WEEKDAY}(?P<first>\d\d?)
        (?:/|[-.](?=\d\d?[-.](?:\d\d){{1,2}}\b)|[ ](?=\d\d?[ ](?:19|20)\d\d\b))(?P<second>\d\d?)
        (?:[-/. ](?P<year>\d{{4}}|(?<![ ])\d\d|(?:this|next|last)~year))?(?![/:]?\d)""",
    "spoken_numeric": rf"""(?P<first>{_SPOKEN_PART})~(?:slash~)?(?P<second>{_SPOKEN_PART})
        ~(?:slash~)?(?P<year>{_SPOKEN_YEAR})""",
    "nth_weekday": rf"""(?P<nth>first|second|third|fourth|fifth|last|final|[1-5](?:st|nd|rd|th))
        ~(?:(?P<weekday>{WEEKDAY})|day)
        ~(?:(?:of|in)~(?P<month>{MONTH})|(?:of~|in~)?(?P<which>{_WHICH_MONTH}))
        {_THEN_YEAR}""",
    "month_first": rf"""(?:(?P<which>this|next|last)~)?{_ON_WEEKDAY}
        (?P<month>{MONTH})\.?(?:~(?:the~)?|[-/]|(?=\d))
        (?!{_SPOKEN_YEAR}(?!~{BELOW_100}))
        (?P<day>{_RANK}|twenty(?=~{_SPOKEN_YEAR})|{DAY}){_THEN_YEAR}""",
    "day_first": rf"""(?!{_A_COUNT}){_ON_WEEKDAY}
        (?P<day>{_RANK}|{_NUMERAL}|{BELOW_100}|{either(ROMAN)}(?=~of~))
        (?:(?:~(?:day~)?of|(?<=st|nd|rd|th),?|(?<=\d)[ ](?:st|nd|rd|th)(?:~of)?)~(?:the~)?
        |[-/]|(?<=\d)\.?|~(?!{MONTH}~{_RANK}))
        (?!may~(?:be|i|not|have|work)\b)(?P<month>{MONTH})(?:\.(?=~\d{{4}}))?
        {_THEN_YEAR}""",
    "two_ranks": rf"""(?P<day>{_RANK}|{_NUMERAL})
        (?:~of~the~|(?<=st|nd|rd|th)~of~(?!\d\d?\b)|~(?:of~|the~)?(?=\w+~(?:19|20)\d\d\b))
        (?P<month>{_RANK}|(?:1[0-2]|0?[1-9])\b){_THEN_YEAR}""",
    # These name one day, but not by the weekday or the number that is in them.
    "unread": rf"""{_NUMERAL}(?:st|nd|rd|th)~of~(?!{_WHICH}|the|each|every|all|us)[a-z]{{3,12}}
        | (?:(?:second|2nd|third|3rd|next)[ -](?:to[ -])?last|penultimate)
            ~(?:{WEEKDAY}|day)~(?:of|in)~(?:{MONTH}|{_WHICH_MONTH})
        | (?:(?:{_RANK}|last)~)?{WEEKDAY}~(?:(?:of|in)~(?:20\d\d|(?:this|next|the)~year)|next~month)
        | (?<=the[ ]){WEEKDAY}~(?:after|before)~(?:(?:my|our|his|her|the)~)?
            (?!next|last|lunch|work|school|noon|mid|half|about|around|{BELOW_100})[a-z]{{3,20}}
        | (?:{MONTH}|{_WHICH_MONTH})'s~(?:{_RANK}|last)~{WEEKDAY}
        | {WEEKDAY},?~(?:the~week~(?:after(?!~next)|before)|plus~{LENGTH})
        | a~(?:week|fortnight)~(?:last|next)~{WEEKDAY}
        | (?:bank~holiday|remembrance|cyber|maundy|holy|whit)~{WEEKDAY}
        | (?:orthodox|chinese|lunar)~{_HOLIDAY}""",
    "week_after": rf"""not~this~(?:coming~)?(?P<weekday>{WEEKDAY}),?~(?:but~)?
        (?:the~one~after|(?:the~)?next(?:~one)?(?!~(?:day|week|month|{WEEKDAY})))""",
    "in_month": rf"""(?:(?P<which_before>{_WHICH_MONTH}),?~(?:on~)?(?:the~)?)?
        {_ON_WEEKDAY}(?:(?P<side>last|next)~)?
        (?P<day>{_RANK}|(?:\A|(?<=on[ ]))the~{_NUMERAL}\b{_NO_DAY}
            (?![-/]|~(?:of~)?{MONTH}|~[a-z]+s\b)
            |(?<=day[ ]the[ ])(?!one){DAY})
        (?:~(?:of~)?(?P<which>{_WHICH_MONTH}))?
        (?!~(?:one|time|floor|class|option|name|visit|choice|thing|week|weekend|birthday|of~all
            |grade|street|avenue|{WEEKDAY}~(?:of|in))\b)""",
    "holiday": rf"""(?:(?P<which>this|next|last)~)?(?<!no[ ])
        (?P<name>{_HOLIDAY})(?:~day)?{_THEN_YEAR}""",
    "weekday": rf"""(?:(?P<week_before>this|next|last)~(?:week|wk)(?:,|'?s)?~(?:on~)?
        |(?P<which>{_WHICH})~)?
        (?P<weekday>{WEEKDAY})
        (?:(?P<unknown>~(?:after|before)(?:~that)?(?!~\w)|~in~{MONTH})
          |~in~(?P<weeks>{_MANY})~weeks?(?:'?~time)?
          |,?~(?P<weeks_off>{_MANY})~weeks?~(?P<way>from~now|ago)
          |~(?P<skip>after~next|before~last|coming(?!~[a-z])|next(?!~[a-z])|last(?!~[a-z])
                |(?:just~)?gone(?!~[\w])
                |(?:week|fortnight)\b(?!~(?:after|of)))
          |,?~(?:(?:of|in)~)?(?:the~)?(?P<week>(?:this|next|last|following)~(?:week|wk)
            |week~after~next))?""",
    "weekdays_on": rf"(?P<weeks>{_MANY})~(?P<weekday>{either(WEEKDAYS)})s~(?P<way>from~now|ago)",
    "named": rf"(?P<name>{either(OFFSETS)})(?:~(?P<skip>week|fortnight)\b)?",
    "ahead": rf"""in~(?:about~|exactly~)?(?P<length>{LENGTH})(?:'?~time|~from~now)?
        |(?P<length_too>{LENGTH})(?:~(?:away~)?from~now|~hence|'?~time|~out\b)""",
    "ago": rf"(?P<length>{LENGTH})~(?:ago|back)",
    "month_end": rf"end~of~(?:(?P<month>{MONTH})|(?P<which>{_WHICH_MONTH})){_THEN_YEAR}",
    "vague": rf"""(?:(?:early|late|mid|(?:start|beginning|middle|end|(?:{_RANK}|last)~week(?:end)?)
            ~(?:of|in))[ -](?:the~)?)?
        (?: (?:{_WHICH}~|(?<=the[ ])(?=week|year))(?:week(?:end)?|month|year)(?:~after~next)?
          | (?:{_WHICH}~)?(?:{_FULL_MONTH}|{MONTH}(?=,?~{_YEAR})|(?:(?<=in[ ])|(?<=of[ ]))may)
            (?:,?~(?:of~)?{_YEAR})?
          | (?<!any[ ])(?<!some[ ])(?:day|night)~(?:after|before)
          | (?:next|following|same)~day|{LENGTH}~(?:later|earlier)
          | (?:every|each)~(?:other~)?{WEEKDAY}
        )""",
}
GRAMMARS = {kind: Grammar(source) for kind, source in KINDS.items()}

# What moves the date that follows it: "three days from", "the Monday after".
SHIFT = Grammar(
    rf"""(?:(?:in~)?(?P<length>{LENGTH})(?<![ ]night)(?<![ ]nights)
        ~(?:(?P<way>after|before|from|prior~to|ahead~of|(?:earlier|later)~than)~
            |on~(?={WEEKDAY})
            (?:(?<=week[ ]on[ ])|(?<=weeks[ ]on[ ])|(?<=fortnight[ ]on[ ]))|(?P<ago>ago~)(?:on~)?
            |(?=today|tomorrow|{WEEKDAY})(?:(?<=a[ ]week[ ])|(?<=fortnight[ ])))
      | (?<!any[ ])(?<!some[ ])
        (?:(?P<unit>day|night|(?:{WEEKDAY}~(?:of|in)~the~)?week|weekend|month|(?<=the[ ])eve)
          |(?:first~)?(?P<weekday>{WEEKDAY}))
        (?:-|~?)(?P<side>after|before|following|(?:(?<=week[ ])|(?<=weekend[ ])|(?<=eve[ ]))of)
        (?:-|~)
    )(?:the~)?"""
)

_ONSET = rf"""\d|{ONSET}|a[ nupf]|in[ ]|mo|tu|we|th|fr|sa|su|ja|fe|ma|ju|oc|no|de|to|tm|ye|ne|la|da
    |ni|co|pa|pr|up|fo|fi|en|ea|mi|st|be|ch|bo|va|go|me|ca|ha|bl|ind|fa|ev|oh?[ ]
    |nx|penu|bank|reme|cy|holy|whit|orth|luna|shr|ash|i[ivx]|v[i ]|x[ ]"""


def _unnamed(source: str) -> str:
    return re.sub(r"\(\?P<\w+>", "(?:", source)


_ANY_KIND = "|".join(f"(?:{_unnamed(source)})(?!\\w)" for source in KINDS.values())
PHRASE = Grammar(
    rf"""(?<![\w$£€])(?={_ONSET})(?<!\d[:./])(?<!\d{{3}}-)(?<![-/]\d-)(?<![-/]\d\d-)
    (?:{_unnamed(SHIFT.source)}){{0,2}}(?:{_ANY_KIND})(?:~(?:plus|minus|less)~{LENGTH})?"""
)
