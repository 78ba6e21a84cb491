"""Mermaid diagrams as SVG, which the extra `diagrams` draws."""

from __future__ import annotations

import hashlib
import math
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from arx_engine.export.site.worker import Worker, WorkError
from arx_engine.storage import disk
from arx_engine.text.clean import clip

_NEEDS_EXTRA = "arx was installed without the extra for diagrams; install it as '.[diagrams]'"

_SECONDS = 20
# Without a browser, a box does not grow past the width of wrapping to hold a long name.
_CONFIG = {"handDrawnSeed": 1, "flowchart": {"wrappingWidth": 400}}
# The reader's font may be wider than the one that a label was measured in.
_STYLE = "<style>foreignObject { overflow: visible }</style>"
# Mermaid makes up ids at random and marks today in a chart, but a journal must always give the same site.
_REPEATABLE = """{
  let seed = 1;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  globalThis.Date = class extends Date { constructor(...parts) { super(...(parts.length ? parts : [0])); } };
}"""


def diagram(code: str, worker: Worker) -> tuple[bytes, int]:
    """Return a diagram's SVG and its width in pixels. Raise WorkError if it cannot be drawn."""
    if not find_spec("mermaidx"):
        raise WorkError(_NEEDS_EXTRA)
    from importlib.metadata import version

    key = hashlib.sha256(Path(__file__).read_bytes() + f"{version('mermaidx')}\n{code}".encode()).hexdigest()
    # Not in the project, where a clone could bring a picture that shows something else than its code.
    file = disk.state_folder() / "diagrams" / f"{key}.svg"
    with suppress(OSError, ValueError, WorkError):
        return _sized(file.read_text("utf-8"))
    svg = worker.call(_draw, code, seconds=_SECONDS)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        disk.write_file(file, svg.encode())
    return _sized(svg)


def _draw(code: str) -> str:
    import mermaidx
    from mermaidx.engines import _common, quickjs_engine

    quickjs_engine.context_scripts = lambda: (_REPEATABLE, *_common.context_scripts())
    try:
        return str(mermaidx.render(code, config=_CONFIG).svg())
    except RuntimeError as error:
        cause = str(error.__cause__).partition("\n")[0].removeprefix("Error: ").rstrip(":")
        raise WorkError(f"Mermaid could not draw it ({clip(cause, 100)})") from error


def _sized(svg: str) -> tuple[bytes, int]:
    """Give a drawing its natural size, since Mermaid's fill whatever they are put in."""
    found = re.match(r'(<svg\b[^>]* viewBox="\S+ \S+ ([\d.]+) ([\d.]+)"[^>]*)>', svg)
    if not found:
        raise WorkError("the drawing has no size")
    width, height = math.ceil(float(found[2])), math.ceil(float(found[3]))
    tag = re.sub(r' (?:width|height|style)="[^"]*"', "", found[1])
    return f'{tag} width="{width}" height="{height}">{_STYLE}{svg[found.end() :]}'.encode(), width
