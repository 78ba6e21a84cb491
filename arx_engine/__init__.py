"""The arx decision journal as a library. Begin with `Journal.open`.

Only the names in `__init__.pyi` are public. Each is imported at its first use, so that a hook starts quickly.
"""

from importlib import import_module

# Each of its lines reads `from .module import name as name`. To parse them with `ast` would slow a hook by a fifth.
with open(f"{__path__[0]}/__init__.pyi", encoding="utf-8") as _stub:
    _MODULES = {line.split()[-1]: line.split()[1] for line in _stub if line.startswith("from ")}

__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
