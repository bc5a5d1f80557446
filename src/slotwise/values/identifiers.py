"""What names, phones, emails and codes share: they are personal, spelt out and repaired."""

from slotwise.values import repairs, spelling
from slotwise.values.grammar import Grammar, folded
from slotwise.values.readings import NO_CONTEXT, Context, Mention, Readings, sure, weighed
from slotwise.values.slot_type import SlotType

# What may follow the rest of a value. The 9 of "9 Elm Court" is none.
_AFTER_THE_REST = Grammar(
    r"""(?!~?[a-z])|~(?:please|thanks?|and|but|so|then|is|was|that|thats|it|its|sorry|i|my|yes
    |yeah|ok|okay|right|uh|um|er|did|do|can|could|(?:at|on)~the~end)\b"""
)


class Identifier(SlotType):
    """A type whose values are strings of characters, which people spell out and repair."""

    personal = True
    has_grammar = True
    needs_context = True
    recurs = False

    def in_context(self, mention: Mention, text: str, context: Context = NO_CONTEXT) -> Mention:
        """With a repair that follows it: "KD482, no, B, not D"."""
        rest = text[mention.end : mention.end + 60]
        readings = self._repaired(mention.value, rest)
        if self.has_grammar and not readings:
            readings = self._valid_of(repairs.retyped(mention.value, rest))
            if not readings and (again := self._said_again(mention, text)):
                return again._replace(start=mention.start)
        return mention._replace(readings=readings or mention.readings)

    def _said_again(self, mention: Mention, text: str) -> Mention | None:
        """The second value of "KX482, sorry, KX483"."""
        slip = repairs.SLIP.after(folded(text), mention.end)
        if not slip:
            return None
        for other in self.find(text):
            if other.start <= slip.end() < other.end and not self.fault(other.value):
                return other
        return None

    def amend(self, text: str, context: Context) -> Readings:
        """A repair to the held value, or the rest of one that was broken off."""
        if not context.held:
            return ()
        if self.fault(context.held):
            for run in spelling.runs(text[:300]):
                said = [piece for piece in run if piece.kind != "word"]
                if not (said and _AFTER_THE_REST.after(folded(text), said[-1].end)):
                    continue
                whole = self.normalise(f"{context.held} {text[said[0].start : said[-1].end]}")
                if whole and not self.fault(whole):
                    return sure(whole)
        return self._repaired(self.normalise(context.held) or context.held, text)

    def _repaired(self, value: str, text: str) -> Readings:
        return self._valid_of(repairs.repaired(value, text))

    def _valid_of(self, repaired: list[str]) -> Readings:
        """The repaired values that have no fault, or all if each has one."""
        mended = [self.normalise(each) or each for each in repaired]
        valid = [each for each in mended if not self.fault(each)]
        return weighed((each, 1) for each in valid or mended)
