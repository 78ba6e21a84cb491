"""Driving the browser as a user would, waiting on its work and never on the clock."""

import asyncio
import functools
import time
from contextlib import asynccontextmanager
from datetime import timedelta

from textual import events
from textual.keys import _character_to_key

from arx_tui.browser.app import Browser
from arx_tui.browser.jobs import JOBS
from arx_tui.browser.loader import Loader
from tests.support import SAMPLE_NOW, Clock


def in_event_loop(test):
    @functools.wraps(test)
    def run(*arguments, **options):
        asyncio.run(test(*arguments, **options))

    return run


class User:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.main = self.app.screen_stack[0]

    def _working(self):
        busy = any(worker.group == JOBS and not worker.is_finished for worker in self.app.workers)
        return busy or self.app.runner.busy or not self.app.watched.checked

    async def idle(self):
        """Until three turns of the loop in a row have left nothing to do."""
        calm, deadline = 0, time.monotonic() + 60
        while calm < 3 and self.app.is_running:
            assert time.monotonic() < deadline
            await self.pilot.pause(0.005)
            calm = 0 if self._working() else calm + 1

    async def until(self, condition, *, settle=True):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.sees
            await self.pilot.pause(0.02)
        await (self.idle() if settle else self.pilot.pause())

    async def press(self, *keys, settle=True):
        """Named keys, or with a leading `=` text to type. All come in one burst, as from a quick typist."""
        for key in keys:
            for one in key[1:] if key.startswith("=") else [key]:
                name = _character_to_key(one) if len(one) == 1 else one
                event = events.Key(name, one if len(one) == 1 else {"space": " "}.get(one))
                event.set_sender(self.app)
                self.app.post_message(event)
        typed = asyncio.Event()
        self.app.call_later(typed.set)
        await self.until(lambda: typed.is_set() or not self.app.is_running, settle=settle)

    @property
    def sees(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def at(self):
        """The title of the entry under the cursor, which the entry pane must be showing too."""
        assert self.main.entries.selected.id == self.main.detail.page.entry.id
        return self.main.entries.selected.title

    @property
    def footer(self):
        return self.sees.splitlines()[-1]

    async def command(self, words):
        await self.press(":", f"={words}", "enter")

    @property
    def query(self):
        return self.main.box.value


@asynccontextmanager
async def browsing(root, size=(140, 40), clock=None, path=None, *, settle=True):
    # Polling moves a clock on too, so what the browser writes must be later by a margin to have a certain place.
    clock = clock or Clock(SAMPLE_NOW + timedelta(minutes=10))
    async with Browser(Loader(root, clock=clock), path).run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        await user.until(lambda: True, settle=settle)
        yield user
