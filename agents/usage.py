"""Tokens, time and cost, and the daily budget."""

from collections import defaultdict
from datetime import date

from ..core.errors import SaysoError
from ..core.settings import Price
from ..memory.history import TurnUsage
from .phrases import as_text
from .session import Session


def check_budget(session: Session) -> None:
    if budget := session.settings.daily_tokens:
        today = [turn for turn in session.memory.conversations.usage(2) if turn.when.date() == date.today()]
        if (spent := _tokens(today)) >= budget:
            raise SaysoError(
                f"Today's budget of {budget:,} tokens is spent: {spent:,} were used.",
                "Raise daily_tokens in /settings, or go on tomorrow.",
            )


def usage_report(session: Session) -> str:
    turns = [turn for turn in session.memory.conversations.usage(7) if turn.model or not turn.text.startswith("/")]
    if not turns:
        return "No turns in the last seven days."
    days: dict[str, list[TurnUsage]] = defaultdict(list)
    for turn in turns:
        days[f"{turn.when:%a %d %b}"].append(turn)
    latest = [(f"{turn.when:%H:%M} {' '.join(turn.text.split())[:24]}", [turn]) for turn in turns[-8:]]
    prices = session.settings.prices
    return f"{_table('Turn', latest, prices)}\n\n{_table('Day', list(days.items()), prices)}"


def _tokens(turns: list[TurnUsage]) -> int:
    return sum(turn.tokens.prompt + turn.tokens.reply for turn in turns)


def _table(heading: str, rows: list[tuple[str, list[TurnUsage]]], prices: dict[str, Price]) -> str:
    lines = [[heading, "Tokens", "Seconds", "Cost"], ["---", "--:", "--:", "--:"]]
    for label, turns in rows:
        priced = [(turn.tokens, prices[turn.model]) for turn in turns if turn.model in prices]
        cost = sum(used.prompt * price.prompt + used.reply * price.reply for used, price in priced) / 1e6
        seconds = sum(turn.seconds for turn in turns)
        lines.append([as_text(label).replace("|", "\\|"), f"{_tokens(turns):,}", f"{seconds:.1f}", f"{cost:.4f}"])
    return "\n".join(f"| {' | '.join(line[: 4 if prices else 3])} |" for line in lines)
