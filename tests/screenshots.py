"""`make screenshots`: a picture of each scene, and the animation. Needs the DejaVu and Noto CJK fonts."""

import asyncio
import html
import os
import re
import time
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import resvg_py
from PIL import Image
from rich.cells import cell_len

from tests.browser.driving import User
from tests.browser.scenes import SCENES, Scene
from tests.support import REPOSITORY, SAMPLE_NOW, Clock

CELL = 12.2
WIDE = "[\u3000-\uffef]"

FIRST_MINUTE = [
    ((), "$ arx", 3000),
    *[(["A"], "A accepts", 1600)] * 3,
    *[(["A"], "A accepts", 350)] * 10,
    (["A"], "A accepts", 1500),
    (["D"], "D dismisses", 1200),
    (["escape"], "Esc shows the journal", 3000),
    (["c", "/", "=references.py", "enter"], "c shows the code", 3500),
]
"""The keys of each frame of the animation, its caption, and how long it stays."""


def on_the_grid(found):
    """A run of text with each wide character set apart. Left in, one would draw the whole run in its font."""
    before, x, after, text = found.groups()
    pieces, x = [], float(x)
    for piece in filter(None, re.split(f"({WIDE})", html.unescape(text))):
        font = ' style="font-family: Noto Sans CJK JP; font-size: 22px"' * bool(re.match(WIDE, piece))
        pieces.append(f'<text{before} x="{x:.1f}"{after}{font}>{html.escape(piece)}</text>')
        x += CELL * cell_len(piece)
    return re.sub(r' textLength="[^"]*"', "", "".join(pieces))


def png(svg):
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = re.sub(r"font-family: (Fira Code, monospace|arial)", "font-family: DejaVu Sans Mono", svg)
    svg = re.sub(rf'<text([^>]*) x="([\d.]+)"([^>]*)>([^<]*{WIDE}[^<]*)</text>', on_the_grid, svg)
    # The renderer would collapse runs of spaces, which the columns depend on.
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    return bytes(resvg_py.svg_to_bytes(svg_string=svg))


async def picture(scene, folder):
    async with scene.app(folder).run_test(size=scene.size) as pilot:
        await scene.play(pilot)
        return png(pilot.app.export_screenshot(title="arx"))


async def first_minute(folder):
    """Return each frame of the animation, with how many milliseconds it stays."""
    async with Scene(project="new").app(folder, Clock(SAMPLE_NOW)).run_test(size=(110, 24)) as pilot:
        user, frames = User(pilot), []
        for keys, caption, milliseconds in FIRST_MINUTE:
            await user.press(*keys)
            frames.append((Image.open(BytesIO(png(pilot.app.export_screenshot(title=caption)))), milliseconds))
        return frames


def save_animation(frames, path):
    """All frames share one palette, so that each is stored as its difference from the one before."""
    images = [image.convert("RGB") for image, _ in frames]
    sheet = Image.new("RGB", (images[0].width, images[0].height * len(images)))
    for at, image in enumerate(images):
        sheet.paste(image, (0, at * image.height))
    palette = sheet.quantize(128, Image.Quantize.MAXCOVERAGE)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(path, save_all=True, append_images=rest, duration=[milliseconds for _, milliseconds in frames], loop=0)


def main():
    os.environ["TZ"] = "UTC"
    os.environ.pop("NO_COLOR", None)
    time.tzset()
    target = REPOSITORY / "screenshots"
    target.mkdir(exist_ok=True)
    for name, scene in SCENES.items():
        with TemporaryDirectory() as folder:
            (target / f"{name}.png").write_bytes(asyncio.run(picture(scene, Path(folder))))
        print(f"screenshots/{name}.png")
    with TemporaryDirectory() as folder:
        save_animation(asyncio.run(first_minute(Path(folder))), target / "first-minute.gif")
    print("screenshots/first-minute.gif")


if __name__ == "__main__":
    main()
