"""reStructuredText as HTML, which is not yet safe. What only Sphinx knows is shown as its text."""

from __future__ import annotations

import io
import re

from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers.rst import Directive, directives
from docutils.writers.html5_polyglot import HTMLTranslator, Writer

_SETTINGS = {
    # A record, or a `docutils.conf` beside it, must not have any file read or written.
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "embed_stylesheet": False,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "initial_header_level": 1,
    "toc_backlinks": False,
    "math_output": "MathJax unused",
    "halt_level": 5,
    "report_level": 3,
    "traceback": True,
}
_ROLE = r"(?s):(?P<role>[\w:-]+):`(?P<label>.*?)\s*(?:<(?P<target>[^<>]+)>)?`"


def rst_html(text: str) -> str:
    # The last two are only shown: one would read a file, and with the other a page would change from day to day.
    for name in ("code", "code-block", "sourcecode", "mermaid", "include", "date"):
        directives.register_directive(name, _Code)
    writer = Writer()
    writer.translator_class = _Translator
    settings = _SETTINGS | {"warning_stream": io.StringIO()}
    return publish_parts(text, writer=writer, settings_overrides=settings)["body"]


class _Code(Directive):
    """Marks code with its language, as Markdown does, whatever its options."""

    has_content = True
    optional_arguments = 1
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        # Without a blank line after it, the code is taken for more of the argument.
        first, *rest = "".join(self.arguments).split("\n")
        language = "mermaid" if self.name == "mermaid" else first
        lines = [line for line in rest if not re.match(r":[\w-]+:", line)] + list(self.content)
        if self.name == "mermaid" and first and lines:
            lines.insert(0, first)
        # With no code, it names a file, which is not read.
        code, language = ("\n".join(lines), language) if lines else (self.block_text.strip(), "")
        return [nodes.literal_block(code, code, classes=["code", f"language-{language}"])]


class _Translator(HTMLTranslator):
    def visit_system_message(self, node: nodes.system_message) -> None:
        """Show the text that docutils could not read, without the complaint."""
        self.body += (f"<pre>{self.encode(text.astext())}</pre>" for text in node.findall(nodes.literal_block))
        raise nodes.SkipNode

    def visit_problematic(self, node: nodes.problematic) -> None:
        """Show a role of Sphinx as its words. That for another document is a link."""
        found = re.fullmatch(_ROLE, node.astext())
        words = self.encode(found["label"] if found else node.astext())
        if found and found["role"] == "doc":
            words = f'<a href="{self.attval(found["target"] or found["label"])}.rst">{words}</a>'
        self.body.append(f"<code>{words}</code>" if found and not found["target"] else words)
        raise nodes.SkipNode

    def visit_topic(self, node: nodes.topic) -> None:
        """Leave out a list of contents, since the page has one."""
        if "contents" in node["classes"]:
            raise nodes.SkipNode
        super().visit_topic(node)

    def visit_admonition(self, node: nodes.admonition) -> None:
        node["classes"] += ["markdown-alert", *(f"markdown-alert-{kind}" for kind in node["classes"])]
        super().visit_admonition(node)

    def visit_image(self, node: nodes.image) -> None:
        """Write a plain image whatever its options, with which docutils would embed the file."""
        self.body.append(f'<img src="{self.attval(node["uri"])}" alt="{self.attval(node.get("alt", ""))}">')
        raise nodes.SkipNode
