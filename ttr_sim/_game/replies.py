"""Finds the action that a reply in free text chooses, as a language model or a person would write it.

A reply is cut into sentences of plain words, and each is searched for mentions of actions. The first of these
that the reply has is its answer, and the answer must name one action:

1. what follows a label, as in "Action: draw deck";
2. a closing sentence that is nothing but an action;
3. the legal actions that are mentioned anywhere.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple

from ttr_sim._editions import Edition, color_word
from ttr_sim._support.constants import CARD_NAMES
from ttr_sim.boards._internal import fold

Meaning = tuple[str, ...]  # an action's verb and what follows it, in a fixed order

_FILLERS = {"a", "an", "the", "and", "from", "to", "in", "at", "card", "cards", "route", "face", "up", "one"}
_NEGATIONS = {"not", "no", "never", "avoid", "cannot", "cant", "wont", "dont", "shouldnt", "wouldnt"}
_NEGATION_REACH = 3  # words
_SECOND_THOUGHTS = {"actually", "wait", "correction"}
_TURN_VERBS = {"draw", "claim", "station", "tickets"}
_LABEL = re.compile(  # its groups capture "final"
    r"""(?:^|[.!?{,]) [\W_]{0,12} (?:(?:so|my|the|best|chosen|selected)\s){0,3}
            (final\s)? (?:action|answer|move|choice|decision) [*_`"'\s]{0,6} [:=]
      | \b (final\s)? (?:action|answer) \s is \b
      | ^ \#* \s? (final\s)? (?:action|answer) $
      | < (final_)? (?:action|answer|move) >
      | \\boxed""",
    re.IGNORECASE | re.VERBOSE,
)
_JSON_KEY = re.compile(r'(?<="), *(?="\w+":)')
_THOUGHTS = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*", re.DOTALL)
_MARKUP = re.compile(r"</\w+>|\\text|```\w*$")
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)])\s")
_CARD = f"(?:{'|'.join(CARD_NAMES)})"
_ARGUMENT = re.compile(rf" (?:or )?(?:{_CARD}|gray|deck)\b| or #?\d")  # after an action, it would be another


class _Mention(NamedTuple):
    """An action that a sentence names. `meaning` is empty if it is garbled, as in "draw red or blue"."""

    meaning: Meaning
    alone: bool  # the sentence says nothing else
    negated: bool


_GARBLED = _Mention((), alone=False, negated=False)


class _Sentence(NamedTuple):
    """`label` is 1 if it follows one such as "Action:", and 2 after "Final answer:"."""

    words: list[str]
    mentions: list[_Mention]
    label: int
    is_statement: bool  # it is no question, and no item of a list


def _words(text: str) -> list[str]:
    """Split text into words without case, accents or markup. Punctuation that ends a sentence is a word."""
    plain = " ".join(map(fold, re.sub(r"['\u2019](?=t\b)", "", text).replace("/", " or ").split()))
    plain = re.sub(r"(?<=\d)[-–](?=\d)", " or ", plain)  # "keep 1-3" could be two tickets or three
    return [color_word(word) for word in re.findall(r"#\d+|[^\W_]+|[.!?](?![^\W_])", plain)]


class _Grammar:
    """Recognises the actions of one edition among plain words."""

    def __init__(self, edition: Edition) -> None:
        names = [_words(city) for city in edition.board.cities]
        self._fillers = _FILLERS.difference(*names)
        self._abbreviations = {
            name[at] for name in names for at in range(len(name) - 1) if name[at + 1] == "."
        }
        cities = sorted({" ".join(self._kept(name)) for name in names} - {""}, key=len, reverse=True)
        city = "|".join(map(re.escape, cities))
        self._pattern = re.compile(
            rf"(?<!\S)(?:claim (?P<a>{city}) (?P<b>{city})(?: (?P<color>{_CARD}|gray))?(?: (?P<twin>#\d+))?"
            rf"|station (?P<city>{city})"
            rf"|(?P<tickets>(?:draw|swap) (?:my |new |more )?tickets|^tickets$)"
            rf"|(?P<verb>draw|discard) (?P<card>deck|{_CARD})"
            rf"|keep (?:tickets? )?(?P<places>#?\d+(?: #?\d+)*)(?P<count> tickets?| of)?"
            rf"|pay (?P<cards>nothing|\d+ {_CARD}(?: \d+ {_CARD})*)"
            rf"|(?P<word>decline|pass))(?!\S)"
        )

    def _kept(self, words: Iterable[str]) -> list[str]:
        return [word for word in words if word not in self._fillers and word not in ".!?"]

    def sentences(self, reply: str) -> Iterator[_Sentence]:
        """Cut a reply at line ends, labels and full stops. A label applies to the next sentence."""
        label = 0
        text = _JSON_KEY.sub("\n", _THOUGHTS.sub("", reply))
        for line in re.sub(r"\bor\s+", "or ", text).splitlines():
            is_item = bool(_LIST_ITEM.match(line))
            start = 0
            for found in (*_LABEL.finditer(line), None):
                part = line[start : found.start() if found else None]
                for words, is_question in self._split(_MARKUP.sub(" ", part)):
                    yield _Sentence(words, self._mentions(words), label, not (is_item or is_question))
                    label = 0
                if found:
                    label = 2 if any(found.groups()) else 1
                    start = found.end()

    def _split(self, text: str) -> Iterator[tuple[list[str], bool]]:
        sentence: list[str] = []
        for word in (*_words(text), "!"):
            if word not in ".!?":
                sentence.append(word)
            elif sentence and not (word == "." and sentence[-1] in self._abbreviations):
                if kept := self._kept(sentence):
                    yield kept, word == "?"
                sentence = []

    def _mentions(self, words: list[str]) -> list[_Mention]:
        text = " ".join(words)
        mentions = []
        for found in self._pattern.finditer(text):
            before = text[max(found.start() - 100, 0) : found.start()].split()[-_NEGATION_REACH:]
            garbled = found["count"] or _ARGUMENT.match(text, found.end())
            meaning = () if garbled else _meaning(found.groupdict())
            mentions.append(_Mention(meaning, found[0] == text, not _NEGATIONS.isdisjoint(before)))
        return mentions

    def meaning_of(self, action: str) -> Meaning:
        """Read an action's own text."""
        found = self._pattern.fullmatch(" ".join(self._kept(_words(action))))
        return _meaning(found.groupdict()) if found else (action,)


def _meaning(parts: dict[str, str]) -> Meaning:
    if parts["a"]:
        return ("claim", *sorted([parts["a"], parts["b"]]), *filter(None, [parts["color"], parts["twin"]]))
    if parts["city"]:
        return ("station", parts["city"])
    if parts["verb"]:
        return (parts["verb"], parts["card"])
    if parts["places"]:
        return ("keep", *sorted(parts["places"].replace("#", "").split()))
    if parts["cards"]:
        return ("pay", *sorted(re.findall(r"\d+ \w+", parts["cards"])))
    return (parts["word"] or "tickets",)


_grammar = lru_cache(maxsize=64)(_Grammar)


def action_in_reply(reply: str, edition: Edition, legal: Iterable[int], phase: str) -> int | None:
    """Return the one legal action that a reply chooses, or None."""
    texts = {action: edition.describe(action) for action in legal}
    for action, text in texts.items():
        if reply.strip() == text:
            return action
    grammar = _grammar(edition)
    meanings = {action: grammar.meaning_of(text) for action, text in texts.items()}
    sentences = list(grammar.sentences(reply))
    answer = _labelled(sentences) or _closing(sentences) or _mentioned(sentences, meanings)
    verbs = _TURN_VERBS if phase == "turn" else set()
    verbs = verbs | {meaning[0] for meaning in meanings.values()}
    # An action of another phase is no rival: "claim ... and pay ..." chooses the claim.
    answer = [mention for mention in answer if not mention.meaning or mention.meaning[0] in verbs]
    fits = {_fitting(mention.meaning, meanings) for mention in answer}
    if len(fits) != 1 or any(mention.negated for mention in answer):
        return None
    actions = fits.pop()
    return actions[0] if len(actions) == 1 else None


def _fitting(named: Meaning, meanings: Mapping[int, Meaning]) -> tuple[int, ...]:
    """List the legal actions that a mention could mean. A claim need not give its route's colour."""
    colorless = named[:1] == ("claim",) and len(named) == 3
    return tuple(
        action for action, meaning in meanings.items() if named == (meaning[:3] if colorless else meaning)
    )


def _labelled(sentences: list[_Sentence]) -> list[_Mention]:
    """Collect what the strongest labels name, and whatever a second thought names after them."""
    strongest = max((sentence.label for sentence in sentences), default=0)
    answer: list[_Mention] = []
    wavering = False
    for sentence in sentences if strongest else ():
        wavering |= bool(answer) and not _SECOND_THOUGHTS.isdisjoint(sentence.words[:2])
        if sentence.label == strongest:
            answer += sentence.mentions or [_GARBLED]
        elif wavering:
            answer += sentence.mentions
    return answer


def _closing(sentences: list[_Sentence]) -> list[_Mention]:
    """Collect the actions that stand alone as statements, if the last mention is one of them."""
    naming = [sentence for sentence in sentences if sentence.mentions]
    bare = [sentence for sentence in naming if sentence.is_statement and sentence.mentions[0].alone]
    return [sentence.mentions[0] for sentence in bare] if bare and bare[-1] is naming[-1] else []


def _mentioned(sentences: list[_Sentence], meanings: Mapping[int, Meaning]) -> list[_Mention]:
    """Collect all mentions from the first legal one on. An illegal one before it is taken for a wish."""
    mentions = [mention for sentence in sentences for mention in sentence.mentions]
    return list(
        dropwhile(lambda mention: mention.meaning and not _fitting(mention.meaning, meanings), mentions)
    )
