"""Markdown that only ever shows text: no live links, no hidden HTML, no escapes by way of entities."""

from collections.abc import Iterable
from itertools import dropwhile

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown
from rich.segment import Segment

from .blocks import breakable
from .code import Code

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])


class _Heading(Heading):
    LEVEL_ALIGN = {**Heading.LEVEL_ALIGN, "h1": "left"}


class _CodeBlock(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Code(self.text.plain, self.lexer_name, "│")


class SafeMarkdown(Markdown):
    elements = {**Markdown.elements, "heading_open": _Heading, "fence": _CodeBlock, "code_block": _CodeBlock}

    def __init__(self, source: str) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = _PARSER.parse(source)
        for token in self.parsed:
            _tame(token.children or [])

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        # Rich opens lists and tables with an empty row; the reply does its own spacing.
        segments = (part for part in super().__rich_console__(console, options) if isinstance(part, Segment))
        for row in dropwhile(_is_blank, Segment.split_lines(segments)):
            yield from row
            yield Segment.line()


def _is_blank(row: list[Segment]) -> bool:
    return not any(segment.text.strip() for segment in row)


def _tame(tokens: Iterable[Token]) -> None:
    for token in tokens:
        token.content = breakable(token.content)
        if token.type == "softbreak":
            token.type = "hardbreak"
