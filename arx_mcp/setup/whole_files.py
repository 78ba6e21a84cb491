"""The files that are ours from first line to last: the skill, and the plugins for Pi and OpenCode."""

from __future__ import annotations

from hashlib import sha256
from importlib.resources import files

from arx_mcp.clients import PROGRAM, Access, Client
from arx_mcp.setup.edit import Edit, Kept, UnsafeEditError
from arx_mcp.skill import skill_text

# The SHA-256 of each such file as an earlier release wrote it. Before changing a released text, add it here.
_RELEASED = {
    "5dfbca4037a21b7217a6b9e925108682eab77204656397eafc0226e872e36759",  # The skill of 0.1.0.
    "ef03eb2a4dbf683338b12ef59a25e810cf872a4576f26fb0d84bbe097fa99d28",  # The Pi extension of 0.2.0.
    "0e1e2ac039089c0fde693b7567046ad73555784fea37e6bc40cf1d1f5c3e00e4",  # The OpenCode plugin of 0.2.0.
}


class SkillEdit(Edit):
    def __init__(self, file: str) -> None:
        self.file = file

    def install(self, text: str) -> str | Kept:
        if _is_ours(text, skill_text()):
            return skill_text()
        return Kept(f"it was edited; `{PROGRAM} skill > {self.file}` replaces it")

    def remove(self, text: str) -> str | Kept:
        return "" if _is_ours(text, skill_text()) else Kept("it was edited")

    def by_hand(self) -> str:
        return f"Save what `{PROGRAM} skill` prints as that file."


class PluginEdit(Edit):
    def __init__(self, client: Client, file: str, access: Access) -> None:
        self.file = file
        self._source = files(__package__) / "plugins" / f"{client.name}.js"
        self._command = client.hook_command
        self._access = access

    def install(self, text: str) -> str | Kept:
        # A later run without the flag must not lift a limit.
        found = next((access for access in Access if _setting(access) in text), Access.WRITE)
        if not self._is_ours(text):
            if found < self._access and _setting(found) in text:
                raise UnsafeEditError(f"it was edited, and does not say {_setting(self._access)}")
            return Kept("it was edited; delete it and run setup again to replace it")
        current = self._source.read_text(encoding="utf-8")
        return current.replace(_setting(Access.WRITE), _setting(max(found, self._access)))

    def remove(self, text: str) -> str | Kept:
        return "" if self._is_ours(text) else Kept("it was edited")

    def by_hand(self) -> str:
        return f"Copy {self._source} to that place."

    def command_at(self, text: str, event: str) -> str | None:
        """Return what the plugin runs at any event. None if a person has edited it."""
        return self._command if self._is_ours(text) else None

    def _is_ours(self, text: str) -> bool:
        for access in Access:
            text = text.replace(_setting(access), _setting(Access.WRITE))
        return _is_ours(text, self._source.read_text(encoding="utf-8"))


def _setting(access: Access) -> str:
    return f'const ACCESS = "{access.name.lower()}";'


def _is_ours(text: str, current: str) -> bool:
    return text == current or not text.strip() or sha256(text.encode()).hexdigest() in _RELEASED
