"""YAML read as plain data: every scalar is text, an alias stays a name, and tags mean nothing."""

from __future__ import annotations

from itertools import accumulate
from typing import Any

import yaml

from arx_engine import limits
from arx_engine.errors import UnreadableError
from arx_engine.text.encoding import well_formed

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def load(text: str) -> Any:
    """Parse YAML into text, lists and dicts. Return None if it is not YAML."""
    open_items: list[list[Any]] = [[]]
    try:
        for event in yaml.parse(text, Loader=_Loader):
            if isinstance(event, yaml.ScalarEvent):
                open_items[-1].append(well_formed(event.value))
            elif isinstance(event, yaml.AliasEvent):
                open_items[-1].append(f"*{event.anchor}")
            elif isinstance(event, yaml.CollectionStartEvent):
                if len(open_items) > limits.FRONT_MATTER_DEPTH:
                    raise UnreadableError(limits.FRONT_MATTER_TOO_DEEP)
                open_items.append([])
            elif isinstance(event, yaml.CollectionEndEvent):
                items = open_items.pop()
                is_mapping = isinstance(event, yaml.MappingEndEvent)
                open_items[-1].append(
                    dict(zip(map(str, items[::2]), items[1::2], strict=True)) if is_mapping else items
                )
    except UnreadableError:
        raise
    except (yaml.YAMLError, ValueError):
        # The scanner reads ahead, and can give up on deep brackets before it has reported any of them.
        depths = accumulate((sign in "[{") - (sign in "]}") for sign in text)
        if max(depths, default=0) > limits.FRONT_MATTER_DEPTH:
            raise UnreadableError(limits.FRONT_MATTER_TOO_DEEP) from None
        return None
    return open_items[0][0] if len(open_items[0]) == 1 else None
