"""Markdown, as the HTML that it stands for."""

import re

import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from booknlp_lite.readers.files import Refusal
from booknlp_lite.readers.markup.html import read_roots
from booknlp_lite.readers.markup.trees import parse_html
from booknlp_lite.readers.reading import About, Reading

_ATTRIBUTES = re.compile(r"\{[#.-][^{}]*\}\s*$")  # Pandoc's, after a heading.


def read_markdown(text: str, book_id: str, name: str) -> Reading:
    # A novelist's indents, dashes, numbers and backticks are not code or lists.
    parser = MarkdownIt("commonmark", {"breaks": True}).disable(["code", "list", "backticks"])
    parser.enable(["table", "strikethrough"]).use(front_matter_plugin).use(footnote_plugin)
    environment: dict[str, object] = {}
    blocks = parser.parse(text, environment)
    header = _header(blocks[0].content) if blocks and blocks[0].type == "front_matter" else {}
    roots = parse_html(f"<body>{parser.renderer.render(blocks, parser.options, environment)}")
    for heading in (h for root in roots for h in root.iter("h1", "h2", "h3", "h4", "h5", "h6")):
        holder, field = (heading[-1], "tail") if len(heading) else (heading, "text")
        setattr(holder, field, _ATTRIBUTES.sub("", getattr(holder, field) or ""))
    about = About(
        title=header.get("title"), author=header.get("author"), source_format="markdown", source_id=name
    )
    return read_roots(roots, book_id, name, about)


def _header(source: str) -> dict[str, str]:
    try:
        fields = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        fields = None
    if not isinstance(fields, dict) and source.strip():
        raise Refusal("its header, between lines of ---, is not valid YAML. Mend or remove it.")
    firsts = {
        key: value[0] if isinstance(value, list) and value else value for key, value in (fields or {}).items()
    }
    return {key: value for key, value in firsts.items() if isinstance(value, str) and value}
