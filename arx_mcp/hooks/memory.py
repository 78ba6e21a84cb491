"""What is kept of a conversation for its stop: when it began, and whether the user has stated a ruling.

This does not import the journal, since it runs at every prompt.
"""

import time

from arx_mcp.hooks.event import Event


def note_start(event: Event) -> None:
    if not event.lasting_memory.claimed("began"):
        event.lasting_memory.claim("began", [repr(time.time())])


def note_prompt(event: Event) -> None:
    """Keep which of our own phrases for a ruling the prompt fits, and nothing of the prompt."""
    from arx_engine import ruling_in

    prompt = event.values.get("prompt")
    if isinstance(prompt, str) and (phrase := ruling_in(prompt)):
        note_start(event)
        event.lasting_memory.claim("rulings", [phrase])


def began(event: Event) -> float | None:
    return min(map(float, event.lasting_memory.claimed("began")), default=None)


def rulings(event: Event) -> list[str]:
    return sorted(event.lasting_memory.claimed("rulings"))
