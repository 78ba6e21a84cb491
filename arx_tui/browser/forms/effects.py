"""What a write will do to other entries, as lines to show before it is made."""

from __future__ import annotations

from collections.abc import Sequence

from rich.text import Text

from arx_engine import Effects, Entry
from arx_tui.browser.text import and_more, named, styled
from arx_tui.browser.themes import Palette

_PUTS_IN_DOUBT = "Will put in doubt"
_ENDS_RULES = "Will stop forbidding"


def effect_lines(effects: Effects, palette: Palette, limit: int = 5, replaced: Sequence[Entry] = ()) -> list[Text]:
    """Say, before a write, what it will do to other entries."""
    rules = [
        styled(
            f"{', '.join(rule.texts)}{' (in some files)' if rule.in_part else ' (as gravely)' if rule.softened else ''}"
        )
        + styled(f" · {rule.entry.title}", palette.muted)
        for rule in effects.ended_rules
    ]
    width = len(_ENDS_RULES if rules else _PUTS_IN_DOUBT)
    return [
        *labelled_list("Will supersede".ljust(width), replaced, palette, limit),
        *labelled_list(_ENDS_RULES, rules, palette, limit),
        *labelled_list("Will bring back".ljust(width), effects.restored, palette, limit),
        *labelled_list(_PUTS_IN_DOUBT.ljust(width), effects.put_in_doubt, palette, max(2, limit - len(rules))),
    ]


def labelled_list(label: str, items: Sequence[Entry | Text], palette: Palette, limit: int = 5) -> list[Text]:
    """List items in at most `limit` lines, with the label before the first."""
    shown = items if len(items) <= limit else items[: limit - 1]
    lines = [item if isinstance(item, Text) else named(item, palette) for item in shown]
    lines += and_more(len(items) - len(shown), palette)
    margin = max(9, len(label) + 1)
    return [Text.assemble((f"{'' if at else label:{margin}}", palette.caution), line) for at, line in enumerate(lines)]
