"""Syntax colours. Imported on first use, because Pygments is slow to load."""

from rich.style import Style
from rich.syntax import ANSISyntaxTheme, Syntax
from rich.text import Text

from .palette import AMBER, BLUE, GREEN, MUTED, TEAL, VIOLET

_COLOURS = {
    "Comment": MUTED,
    "Keyword": VIOLET,
    "Operator.Word": VIOLET,
    "Literal.String": GREEN,
    "Literal.Number": AMBER,
    "Name.Builtin": TEAL,
    "Name.Class": BLUE,
    "Name.Decorator": AMBER,
    "Name.Function": BLUE,
    "Name.Tag": BLUE,
    "Generic.Heading": BLUE,
    "Generic.Subheading": BLUE,
}
THEME = ANSISyntaxTheme({tuple(token.split(".")): Style(color=colour) for token, colour in _COLOURS.items()})


def highlight(code: str, language: str) -> Text:
    """Exactly the code, coloured. A lexer may drop or change characters, and then its colours are not used."""
    coloured = Syntax(code, language, theme=THEME, tab_size=0).highlight(code + "\n")
    coloured.remove_suffix("\n")
    return coloured if coloured.plain == code else Text(code)
