"""What a commit's message says of packages."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import product

from arx_engine.evidence.messages import Message
from arx_engine.evidence.wording import any_of, has, sentences
from arx_engine.record import lazy
from arx_engine.text.words import STOP_WORDS

REPLACES = any_of("replac*, switch*, migrat*, swap*, mov(?:e|ed|ing), port, ported, convert*")
COMPARES = rf"{REPLACES}|{any_of('instead of, rather than, in favou?r of')}|->|→"
SWAPS = rf"{COMPARES}|{any_of('uses?, using, adopt*')}"
COMMON_PARTS = frozenset(
    """api cli client com config contrib core dev eslint github go golang gopkg in io js lib loader node org pkg plugin
    plugins preset py python react rollup rs rust sdk sys test tools ts types util utils vite vue webpack x""".split()
)
"""The parts of a name that say what a package is for, and not which it is."""

_REMOVES = any_of(
    "remov*, drop*, delet*, replac*, ditch*, get rid of, stop using, avoid, eliminat*, vendor, instead of"
)
_OUTRIGHT = any_of("replace, replaces, replaced, replacing, in favou?r of, switch* from, migrat* from")
_ONLY_TIDIES = any_of(
    """unused, unneeded, redundant, no longer used, no longer needed, no longer necessary, no longer required, not used,
    not needed, never used, isn't used, don't use, don't need, only used in, not important, pins?,
    constraints?"""
)
_FEWEST_REASON_WORDS = 4
_SENTENCE_CHARS = 400


def _linking(words: str, before: int, after: int) -> str:
    """Make a pattern for what may stand between two names: one of these words, and a few others on either side."""
    few = r"[^\w.;]*+(?:[\w@/.'-]++[^\w;]++){0,%d}?"
    return rf"^{few % before}(?:{words})\W{few % after}$"


_OLD_THEN_NEW = _linking(any_of("with, by, to, for, use, using, in favou?r of") + "|->|→|=>", 4, 2)
_OF_ANOTHER = rf"\band {REPLACES} (?!it\b|them\b)\S+ (?:with|by|to) "
_NEW_THEN_OLD = _linking(any_of("instead of, rather than, in place of, over, from, replac*, not"), 5, 3)


@cache
def mention(name: str) -> re.Pattern[str]:
    """Make a pattern for the ways in which people write a package's name: whole, or by its telling part."""
    steps = re.split(r"[/:]", name.removeprefix("@"))
    last = next((step for step in reversed(steps[-2:]) if step.lower() not in COMMON_PARTS), name.lstrip("@"))
    short = re.sub(r"(?i)^(?:go|node|python|rust)-|[-.](?:go|js|py|rs|binary|orm|css)$", "", last)
    spellings = name.lstrip("@"), "/".join(steps[-2:]), last, short
    forms = [r"[-_./ ]?".join(map(re.escape, re.split(r"[-_./]", spelling))) for spelling in spellings]
    # A package may be called `which` or `either`, but then people set its name as code.
    pattern = rf"(?<=`){forms[0]}(?=`)" if short.lower() in STOP_WORDS else "|".join(forms)
    return re.compile(rf"(?<![\w-])(?:{pattern})(?![\w-])", re.IGNORECASE)


class Said:
    """What one message says. A change that is not committed has an empty one."""

    def __init__(self, message: Message) -> None:
        self.message = message

    @property
    def subject(self) -> str:
        return self.message.subject

    @lazy
    def sentences(self) -> list[str]:
        parts = re.split(r"\n[ \t]*+(?:\n|[-*] )", self.message.body)
        return [self.subject, *(sentence[:_SENTENCE_CHARS] for part in parts for sentence in sentences(part))]

    @property
    def shortest_first(self) -> list[str]:
        """The sentences, of which a short one is the least likely to mix up several swaps."""
        return sorted(self.sentences, key=len)

    @lazy
    def outright(self) -> list[str]:
        """The sentences whose words can only mean that one thing gave way to another."""
        return [sentence for sentence in self.sentences if has(_OUTRIGHT, sentence)]

    def names_together(self, name: str, other: str) -> bool:
        return any(mention(name).search(sentence) and mention(other).search(sentence) for sentence in self.sentences)

    def headlines(self, name: str, verbs: str) -> bool:
        """Tell whether the subject names a package after one of these verbs, or as in "X migration"."""
        verb = re.search(verbs, self.subject, re.IGNORECASE)
        return bool(verb and mention(name).search(self.subject, 0 if verb[0].endswith("ion") else verb.start()))

    def first_headlined(self, names: Iterable[str]) -> list[str]:
        """Return the one of these packages that the subject names first as part of a swap, if any."""
        named = _mentions(self.subject, (name for name in names if self.headlines(name, SWAPS)))
        return [name for name, _ in named[:1]]

    def names_a_successor(self, name: str) -> bool:
        """Tell whether the subject goes on from a package to something else, as in "Replace X with our own"."""
        at = mention(name).search(self.subject)
        return bool(at and has(" (?:with|by|to) ", self.subject[at.end() :]))

    def replacement_of(self, name: str) -> str | None:
        """Return what the subject puts in a package's place, in its own words."""
        if not has("^(?:replace|swap|use) ", self.subject):
            return None  # The patterns below are slow to compile.
        package = rf"(?:the )?`?{mention(name).pattern}`?(?: crate| package| dependency)?"
        ends = r"(?= (?:to|for|in|because|since|as) |[,.;:] |\.?$)"
        forms = (
            rf"^(?:replace|swap) {package} (?:with|for|by) (.{{2,50}}?){ends}",
            rf"^use (.{{2,50}}?) instead of {package}",
        )
        return next((found[1] for form in forms if (found := re.search(form, self.subject, re.IGNORECASE))), None)

    def moves_to(self, name: str) -> bool:
        """Tell whether the subject says no more than "Switch to X"."""
        end = re.match(rf"{REPLACES} (?:\w+ )?to (\S+)$", self.subject, re.IGNORECASE)
        return bool(end and mention(name).search(end[1]))

    def calls_unused(self, name: str) -> bool:
        return any(has(_ONLY_TIDIES, sentence) for sentence in self.sentences if mention(name).search(sentence))

    def gives_a_reason_to_remove(self, name: str) -> bool:
        if self.replacement_of(name):
            return True
        if not self.headlines(name, _REMOVES):
            return False
        in_subject = re.split(
            r"(?i)\b(?:because|since|in favou?r of|to (?=cut|reduce|speed|save|shrink))\b|[:;,] | - ",
            self.subject,
            maxsplit=1,
        )[1:]
        reasons = " ".join([*in_subject, *self.reasons([name])])
        return len(reasons.split()) >= _FEWEST_REASON_WORDS and not has(_ONLY_TIDIES, f"{self.subject} {reasons}")

    def reasons(self, names: Sequence[str]) -> list[str]:
        """Return the paragraphs that are about these packages."""

        def is_about(text: str) -> bool:
            return any(mention(name).search(text) for name in names)

        paragraphs = self.message.paragraphs
        return paragraphs if is_about(self.subject) or len(paragraphs) == 1 else list(filter(is_about, paragraphs))


def stated_swaps(said: Iterable[str], olds: Collection[str], news: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield the pairs of these packages of which a sentence says that the second replaces the first."""
    for sentence in (sentence for sentence in said if has(SWAPS, sentence)):
        sides = _mentions(sentence, olds), _mentions(sentence, news)
        stated = []
        for (old, at_old), (new, at_new) in product(*sides):
            if at_old.end() <= at_new.start():
                between = sentence[at_old.end() : at_new.start()]
                is_stated = has(_OLD_THEN_NEW, between) and not has(_OF_ANOTHER, between)
            else:
                is_stated = has(_NEW_THEN_OLD, sentence[at_new.end() : at_old.start()])
            if is_stated and old != new:
                stated.append((old, new))
        # "From A and B to C and D" goes in order.
        in_order = [list(dict.fromkeys(name for name, _ in side)) for side in sides]
        in_order[1] = [name for name in in_order[1] if any(name == new for _, new in stated)]
        is_in_order = stated and len(in_order[0]) == len(in_order[1]) and set(in_order[0]).isdisjoint(in_order[1])
        yield from zip(*in_order, strict=True) if is_in_order else stated


def _mentions(sentence: str, names: Iterable[str]) -> list[tuple[str, re.Match[str]]]:
    """Find where a sentence names packages, in order. Of names that lie within one another, the longest counts."""
    letters = re.sub(r"[\W_]", "", sentence.lower())
    likely = (name for name in names if any(part in letters for part in re.findall(r"[^\W_]{2,}", name.lower())))
    found = [(name, at) for name in likely for at in mention(name).finditer(sentence)]

    def is_within(one: tuple[str, re.Match[str]], other: tuple[str, re.Match[str]]) -> bool:
        fits_better = (len(other[1][0]), -len(other[0])) > (len(one[1][0]), -len(one[0]))
        return fits_better and other[1].start() <= one[1].start() < other[1].end()

    return sorted(
        (one for one in found if not any(is_within(one, other) for other in found)), key=lambda one: one[1].start()
    )
