"""Phrases of each kind, and what they are read as. The reference date is a Wednesday."""

from datetime import date, time, timedelta
from decimal import Decimal

import pytest

from slotwise import Slot
from slotwise.values.readings import Context

TODAY = date(2027, 3, 10)
POLICY = r"[A-Z]{2}\d{6}"

PHRASES = {
    "date": {
        "three days from Friday": "2027-03-15",
        "the day after Monday": "2027-03-16",
        "the Monday after next": "2027-03-22",
        "a fortnight on Friday": "2027-03-26",
        "the first Saturday of May": "2027-05-01",
        "the last Friday of April": "2027-04-30",
        "Thurs": "2027-03-11",
        "next Tue": "2027-03-16",
        "three weeks from now": "2027-03-31",
        "in one month": "2027-04-10",
        "Tuesday the 20th": "2027-04-20",
        "Monday the 12th": "2027-04-12",
        "April twenty six": "2027-04-26",
        "25/12/27": "2027-12-25",
        "the 9th of August of 2028": "2028-08-09",
        "the 18th day of June": "2027-06-18",
        "this past Monday": "2027-03-08",
        "three days ago": "2027-03-07",
        "The last Friday of March": "2027-03-26",
        "March 5th of 2028": "2028-03-05",
        "june ninth nineteen seventy eight": "1978-06-09",
        "a week tomorrow": "2027-03-18",
        "Tuesday in a week": "2027-03-16",
        "three Fridays ago": "2027-02-19",
        "the Friday before Easter": "2027-03-26",
        "5 working days after tomorrow": "2027-03-18",
        "15th of the 6th 1982": "1982-06-15",
        "oh three twenty five nineteen eighty": "1980-03-25",
        "12 Mar 85": "1985-03-12",
        "Mon., Sept. 03, 2018": "2018-09-03",
        "for 2 April 5": "2027-04-05",
        "3-5 May": "2027-05-03",
        "8 Nov 1989, sorry, 1988": "1988-11-08",
        "it was stolen on Monday": "2027-03-08",
        "5 nights from August 9": "2027-08-09",
        "day-after-tomorrow": "2027-03-12",
        "next to next Monday": "2027-03-22",
        "Friday just gone": "2027-03-05",
        "not this Friday, the one after": "2027-03-19",
        "Monday three weeks from now": "2027-03-29",
        "last week's Friday": "2027-03-05",
        "3 days ahead of 5 May": "2027-05-02",
        "Palm Sunday": "2027-03-21",
        "May twenty nineth": "2027-05-29",
        "3rd of Febuary": "2028-02-03",
        "05APR2028": "2028-04-05",
        "5 jan 05": "2005-01-05",
        "5th May (2028)": "2028-05-05",
        "Friday, sorry, Saturday": "2027-03-13",
        "the Friday after work": "2027-03-12",
        "the Friday after Diwali": "friday after diwali",
        "the 3rd of Agust": "3rd of agust",
        "second last Friday of April": "second last friday of april",
        "bank holiday Monday": "bank holiday monday",
        "48 hours from tomorrow": "2027-03-13",
        "seventy-two hours before May 5": "2027-05-02",
        "2 hours before Friday": "2027-03-12",
        "36 hours after Friday": "36 hours after friday",
        "tomorrow plus two days": "tomorrow plus two days",
        "May twenty secnd": "may twenty secnd",
        "twnety first of May": "twnety first of may",
        "next week": "next week",
        "the week of May 3": "week of may 3",
        "a few days after Friday": "a few days after friday",
        "March 2028": "march 2028",
        "the first one": None,
        "I sat down": None,
    },
    "number": {
        "two and a half kilos": "2.5",
        "seven and a half": "7.5",
        "three point five": "3.5",
        "zero point eight": "0.8",
        "about 25k": "25000",
        "two billion": "2000000000",
        "a couple of bikes": "2",
        "just a single bike": "1",
        "twenty  four": "24",
        "forty - two": "42",
        "half a dozen": "6",
        "−3": "-3",
        "4,25,000": "425000",
        "1.200,50": "1200.5",
        "a million and a half": "1500000",
        "two and three quarters": "2.75",
        "two kilos and a half": "2.5",
        "five oh eight": "508",
        "3 hundred and twenty": "320",
        "40 to 50k": "40000",
        "twenty first": "21",
        "two-and-a-half": "2.5",
        "three dot five": "3.5",
        "5 lacs": "500000",
        "1.2 cr": "12000000",
        "4 people, sorry, 5": "5",
        "Friday -4 people": "4",
        "it is -4": "-4",
        "make that one": "1",
        "the hotel one night": "1",
        "the 119 one": "119",
        "two hundered": "two hundered",
        "twenty fiev": "twenty fiev",
        "twnety five": "twnety five",
        "two and a hlaf": "two and a hlaf",
        "ten minus two": "ten minus two",
        "twenty fine": "20",
        "room four five eight": "458",
        "2+1": "2+1",
        "the last one": None,
        "no one else": None,
        "several hundred": None,
        "1e6": None,
        "two four star hotels": None,
    },
    "time": {
        "20 mins past seven in the evening": "19:20",
        "10 to 5 pm": "16:50",
        "6p": "18:00",
        "17h": "17:00",
        "ten five a m": "10:05",
        "four zero five in the afternoon": "16:05",
        "tonight, say 9": "21:00",
        "half past six, evening": "18:30",
        "4-6pm": "16:00",
        "1:30 to 3:30 pm": "13:30",
        "at 3": "15:00",
        "8ish": "08:00",
        "an hour before 6:30pm": "17:30",
        "oh six thirty": "06:30",
        "11-1pm": "11:00",
        "Tonight I need a taxi at 9": "21:00",
        "Good morning! Dinner at 7:30, please": "19:30",
        "Friday at 8 for dinner": "20:00",
        "in 20 minutes": "in 20 minutes",
        "7-30 pm": "19:30",
        "quater to six": "17:45",
        "sevenish": "19:00",
        "3 early morning": "03:00",
        "6 in the a.m.": "06:00",
        "8 eve": "20:00",
        "at 9, Eve Okafor": "09:00",
        "2027-03-05T14:30": "14:30",
        "an hour and a half after 2pm": "15:30",
        "30 minutes later than 5pm": "17:30",
        "for 2 hours after 5pm": "17:00",
        "push it by 15 minutes to 7 pm": "19:00",
        "7:30 am, I mean pm": "19:30",
        "7 pm, sorry, 8": "20:00",
        "table for two ten thirty am": "10:30",
        "party of ten seven pm": "19:00",
        "March 5 10 am": "10:00",
        "quarter to 6:30pm": "18:15",
        "ten past 6:30pm": "18:40",
        "7pm less ten minutes": "18:50",
        "move it 30 mins to 6:30 pm": "18:30",
        "seven thirtty": "seven thirtty",
        "sevn fifteen": "sevn fifteen",
        "quartr past six": "quartr past six",
        "at seven then": "19:00",
        "the morning one": None,
        "that one in the morning": None,
        "forty two": None,
    },
    "money": {
        "$1,249.00": "1249",
        "forty nine ninety nine": "49.99",
        "twelve pounds fifty": "12.5",
        "twelve dollars and five cents": "12.05",
        "50p": "0.5",
        "£1.5m": "1500000",
        "R12 500": "12500",
        "two and a half grand": "2500",
        "a tenner": "10",
        "$5 and 20 cents": "5.2",
        "₹2.5L": "250000",
        "$2B": "2000000000",
        "half a mil": "500000",
        "six figures": "six figures",
        "£3 50": "3.5",
        "$12 fifty": "12.5",
        "£20 10 people": "20",
        "half a dollar": "0.5",
        "£50 less £5": "£50 less £5",
        "twelve pounds fiftty": "twelve pounds fiftty",
        "half an hour": None,
        "an hour and a half": None,
        "18mm": None,
        "fifty pounds two people": "50",
    },
    "duration": {
        "90 minutes": "PT1H30M",
        "an hour and a half": "PT1H30M",
        "1h30": "PT1H30M",
        "an hour twenty": "PT1H20M",
        "three quarters of an hour": "PT45M",
        "2-3 hours": "PT2H",
        "2 weeks and 3 days": "P17D",
        "a year and a half": "P1Y6M",
        "3 nights": "P3D",
        "a few days": "a few days",
        "two thirty minute lessons": "PT30M",
        "an hour less ten minutes": "PT50M",
        "five minutes short of an hour": "PT55M",
        "2 weeks plus a day": "P15D",
        "a year less a day": "a year less a day",
        "an hour less ten": "an hour less ten",
        "an hour twnety": "an hour twnety",
        "$40 an hour": None,
        "twice a day": None,
    },
    "phone": {
        "(206) 555-0147": "2065550147",
        "+44 (0)7700 900123": "+447700900123",
        "two oh six, triple five, oh one for seven": "2065550147",
        "five five five oh one four eight sorry seven": "5550147",
        "206-555-0147 2 boxes": "2065550147",
        "two oh six five five five twelve hundred": "2065551200",
        "206 555 0147, no, 0148": "2065550148",
        "206-555-0147, sorry, (206) 555-0148": "2065550148",
        "206 555 0147, sorry, the area code is 425": "4255550147",
        "555 0147, area code 425": "4255550147",
        "206 555 0147. My work area code is 425": "2065550147",
        "07700 900": "07700 900",
        "2027-03-05": None,
    },
    "email": {
        "Dana@Example.org": "dana@example.org",
        "reach me at d a n a underscore seven at example dot co dot uk": "dana_7@example.co.uk",
        "it's l moss at example dot com no sorry dot org": "lmoss@example.org",
        "bwalsh@example.com, no, K not B": "kwalsh@example.com",
        "b for bravo walsh at example dot com": "bwalsh@example.com",
        "dana under score lee, all lower case, at example dot com": "dana_lee@example.com",
        "dana full stop lee at example dot com": "dana.lee@example.com",
        "meet at 5.30": None,
    },
    "code": {
        "KX-48291": "KX-48291",
        "k as in kilo, x, four eight two nine one": "KX48291",
        "oh two one three nine": "02139",
        "yh19 klp": "YH19KLP",
        "KD482, no, B, not D": "KB482",
        "customer ID 8820417": "8820417",
        "seven seven one four i need a refund": "7714",
        "summer twenty": "SUMMER20",
        "eight thousand four hundred": "8400",
        "KX482, sorry, KX483": "KX483",
    },
    "name": {
        "Lopes, L O P E S": "Lopes",
        "Maria Lopez, L-O-P-E-S": "Maria Lopes",
        "maria l o p e s": "maria lopes",
        "Mary Jones, M A R I J O N E S": "Mari Jones",
        "Katherine with a C": "Catherine",
        "Ann with an E": "Anne",
        "Anne with an E": "Anne",
        "Phillip with one L": "Philip",
        "J. R. R. Okafor": "J. R. R. Okafor",
        "Siobhán O'Brien": "Siobhán O'Brien",
    },
}


def read(text, locale=None, held=None, said="", **slot):
    return Slot(**slot).build_type(locale).read(text, Context(held, said, TODAY))


@pytest.mark.parametrize("name", PHRASES)
def test_phrases_are_read_whole_or_not_at_all(name):
    mentions = {text: read(text, type=name) for text in PHRASES[name]}
    assert {text: each and each.value for text, each in mentions.items()} == PHRASES[name]


@pytest.mark.parametrize(
    ("text", "setting", "value"),
    [
        ("at 7", {"type": "time", "min": "8:00", "max": "18:00"}, "19:00"),
        ("at 9", {"type": "time", "min": "17:00", "max": "01:00"}, "21:00"),
        ("at 6", {"type": "time", "min": "05:00", "max": "11:00"}, "06:00"),
        ("9 pm", {"type": "time", "max": "18:00"}, "21:00"),
        ("this evening I can do 9", {"type": "time", "max": "18:00"}, "21:00"),
        ("by 3:45", {"type": "time", "min": "00:00", "max": "24:00"}, "03:45"),
        ("8:15", {"type": "time", "said": "We have 6:30 pm or 8:15 pm."}, "20:15"),
        ("9", {"type": "time", "said": "Dinner is 5 PM to 10 PM."}, "21:00"),
        ("8:15", {"type": "time", "said": "There are 19 trains."}, "08:15"),
        ("9", {"type": "time", "said": "The last one left 15 minutes ago."}, "09:00"),
        ("4/5/2027", {"type": "date", "locale": "en-US"}, "2027-04-05"),
        ("4/5/2027", {"type": "date", "locale": "en-GB"}, "2027-05-04"),
        ("4/5/2027", {"type": "date"}, "4/5/2027"),
        ("June 5", {"type": "date", "max": "today"}, "2026-06-05"),
        ("Monday", {"type": "date", "max": "today"}, "2027-03-08"),
        ("25/12/30", {"type": "date", "max": "today"}, "1930-12-25"),
        ("the 20th", {"type": "date", "held": "july 15"}, "2027-07-20"),
        ("the 2nd", {"type": "date", "held": "2027-03-25"}, "2027-04-02"),
        ("Friday", {"type": "date", "held": "2027-04-13"}, "2027-04-16"),
        ("Friday", {"type": "date", "said": "Thursday 25 March or Friday 26 March?"}, "2027-03-26"),
        ("3 please", {"type": "duration", "said": "How many nights?"}, "P3D"),
        ("make it 45", {"type": "duration", "held": "PT30M"}, "PT45M"),
        ("45", {"type": "duration", "said": "How long?"}, "45"),
        ("1.500", {"type": "number", "locale": "de-DE"}, "1500"),
        ("1.500", {"type": "number", "locale": "en-GB"}, "1.5"),
        ("R14,200", {"type": "money", "locale": "en-ZA"}, "14200"),
        ("07700 900318", {"type": "phone", "locale": "en-GB"}, "+447700900318"),
        ("206 555 014", {"type": "phone", "locale": "en-US"}, "206 555 014"),
        ("0491 570", {"type": "phone", "locale": "en-AU"}, "0491 570"),
        ("07700 90031", {"type": "phone", "locale": "en-GB"}, "07700 90031"),
        ("1300 975 707", {"type": "phone", "locale": "en-AU"}, "+611300975707"),
        ("the following Monday", {"type": "date", "held": "2027-04-07"}, "2027-04-12"),
        ("kx-482910", {"type": "code", "pattern": POLICY}, "KX482910"),
        ("l b one oh four", {"type": "code", "pattern": r"LB-\d{3}"}, "LB-104"),
        ("k x 4 8 2 9 1 0 5", {"type": "code", "pattern": POLICY}, "k x 4 8 2 9 1 0 5"),
    ],
)
def test_the_schema_and_the_conversation_choose_between_readings(text, setting, value):
    assert read(text, **setting).value == value


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("time", "at 7", ["19:00", "07:00"]),
        ("date", "Tuesday or Thursday", ["2027-03-16", "2027-03-11"]),
        ("date", "next Friday", ["2027-03-19", "2027-03-12"]),
        ("money", "one twenty", ["120", "1.2"]),
        ("time", "for two ten pm", ["22:00", "14:10"]),
        ("number", "Friday -4", ["-4", "4"]),
        ("time", "15 minutes to 6:30 pm", ["18:15", "18:30"]),
        ("time", "book it for 15 minutes to 6:30 pm", ["18:15", "18:30"]),
        ("money", "3 50", ["3.5", "3"]),
        ("number", "let me count, four five eight", ["8", "458"]),
        ("phone", "206 555 0147, no, the middle part is 556", ["2065560147", "2065550147"]),
        ("duration", "an hour or two", ["PT1H", "PT2H"]),
    ],
)
def test_doubt_shows_as_two_readings(name, text, values):
    first, second, *_ = read(text, type=name).readings
    assert [first.value, second.value] == values
    assert first.weight < 0.75


@pytest.mark.parametrize(
    ("name", "text", "words", "value"),
    [
        ("number", "four five eight there's eight", "four", "8"),
        ("time", "a quarter to 7 12 people", "7", "18:45"),
        ("number", "7pm -4", "4", "4"),
        ("number", "for two ten thirty am", "two", "2"),
        ("number", "for 2, sorry, at 7", "2", "2"),
        ("number", "4 people, actually 3 nights", "4", "4"),
        ("time", "7pm. Sorry, 8pm is too late", "7pm", "19:00"),
        ("date", "in June, on the 5th", "5th", "2027-06-05"),
        ("date", "next year on the 5th of April", "5th", "2028-04-05"),
        ("code", "it is abc 123", "abc 123", "ABC123"),
        ("name", "Jon with an H, please", "Jon", "John"),
    ],
)
def test_a_phrase_among_others(name, text, words, value):
    slot_type, start = Slot(type=name).build_type(), text.index(words)
    assert slot_type.at(text, start, start + len(words), Context(today=TODAY)).value == value


def test_the_end_of_a_range_follows_its_start():
    dates, text = Slot(type="date").build_type(), "June 28 until the 2nd, or Friday to Thursday"
    values = [dates.in_context(each, text, Context(today=TODAY)).value for each in dates.find(text)]
    assert (values[1], values[3]) == ("2027-07-02", "2027-03-18")


@pytest.mark.parametrize(
    ("name", "text", "qualifier"),
    [
        ("time", "any time after six", "after"),
        ("time", "not before 6", "after"),
        ("time", "no later than 5pm", "before"),
        ("time", "4-6pm", "after"),
        ("time", "8ish", "about"),
        ("time", "how about 7", None),
        ("number", "4 or more", "after"),
        ("money", "under $200", "before"),
        ("money", "<$200", "before"),
        ("number", "twenty odd", "about"),
        ("date", "by Friday", "before"),
        ("date", "from May 3 to May 5", None),
    ],
)
def test_qualifiers(name, text, qualifier):
    assert read(text, type=name).qualifier == qualifier


@pytest.mark.parametrize(
    ("slot", "held", "text", "values"),
    [
        ({"type": "time"}, "07:30", "p m", ["19:30"]),
        ({"type": "time"}, "19:30", "No, in the morning.", ["07:30"]),
        ({"type": "time"}, "19:30", "Morning, can I ask something?", []),
        ({"type": "time"}, "19:30", "am I booked?", []),
        ({"type": "code"}, "KD48291", "no, B, not D", ["KB48291"]),
        ({"type": "code"}, "DD48", "B as in boy, not D", ["BD48", "DB48"]),
        ({"type": "code"}, "KD48291", "it ends in four seven", ["KD48247"]),
        ({"type": "code"}, "KD48291", "I'm not a member", []),
        ({"type": "code", "pattern": POLICY}, "r x seven seven", "three one two six", ["RX773126"]),
        ({"type": "code", "pattern": POLICY}, "r x seven seven", "3126 Elm Court", []),
        ({"type": "phone"}, "+12065550147", "sorry, the area code is 425", ["+14255550147"]),
        ({"type": "phone"}, "+12065550147", "area code's 452, no, 425", ["+14255550147"]),
        ({"type": "phone"}, "+441134960123", "0161 is the area code", ["+441614960123"]),
        ({"type": "phone"}, "+12065550147", "the country code is 44", ["+442065550147"]),
        ({"type": "phone"}, "5550147", "area code four two five", ["4255550147"]),
        ({"type": "phone"}, "+12065550147", "area code 425 555 0199", []),
        ({"type": "name"}, "Maria Lopez", "that's L O P E S", ["Maria Lopes"]),
    ],
)
def test_a_later_message_amends_the_held_value(slot, held, text, values):
    readings = Slot(**slot).build_type().amend(text, Context(held))
    assert [reading.value for reading in readings] == values


@pytest.mark.parametrize(
    ("slot", "value", "why"),
    [
        ({"type": "date"}, "next week", "is not one day"),
        ({"type": "date", "max": "today"}, "2027-03-11", "after the latest date"),
        ({"type": "time", "min": "08:00", "max": "6 pm"}, "19:00", "after the latest time, 18:00"),
        ({"type": "number", "min": 1}, "0", "below the minimum"),
        ({"type": "code", "pattern": POLICY}, "KX48", "does not match"),
        ({"type": "email"}, "dana@example", "is not an email"),
        ({"type": "phone"}, "5550147", "is not a whole phone number"),
    ],
)
def test_a_fault_says_why(slot, value, why):
    slot_type = Slot(**slot).build_type("en-US")
    assert why in slot_type.fault(value, TODAY)
    assert slot_type.fault("dontcare", TODAY) is None


@pytest.mark.parametrize(
    ("locale", "trunk", "country", "rest"),
    [
        ("en-US", "", "+1", "5550147"),
        ("en-US", "1 ", "+1", "5550147"),
        ("en-CA", "", "+1", "5550199"),
        ("en-GB", "0", "+44", "0900123"),
        ("en-AU", "0", "+61", "570006"),
        ("en-IN", "", "+91", "5543210"),
    ],
)
def test_a_phone_number_of_full_length_need_not_be_in_use(locale, trunk, country, rest):
    phones = Slot(type="phone").build_type(locale)
    for area in (123, 555, 770, 999, *range(100, 1000, 37)):
        value = phones.read(f"{trunk}{area} {rest}").value
        assert value == f"{country}{area}{rest}" and phones.fault(value) is None


def test_python_values():
    values = {
        ("time", "19:30"): time(19, 30),
        ("date", "2027-03-10"): TODAY,
        ("number", "2.5"): 2.5,
        ("money", "49.99"): Decimal("49.99"),
        ("duration", "P1DT1H30M"): timedelta(days=1, minutes=90),
        ("boolean", "false"): False,
    }
    assert {key: Slot(type=key[0]).build_type().to_python(key[1]) for key in values} == values
