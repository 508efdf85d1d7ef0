"""Which of the search's hits deserve a place in the prompt."""

import re
from datetime import datetime

from ..core.events import MemoryEntry
from .database import Database
from .periods import find_period
from .ranking import SPEAKER
from .search import Hit, Query, search
from .store import Store
from .transcript import DID, REPLIED, request_of, shortened, without_reply
from .words import folded, is_exact, terms

LONGEST_RECALLED = 240
MOST_UNASKED = 3
# The strength from which a hit is seldom beside the point.
CLEAR = 0.48
# A list of to-dos, or of a day's requests, is wrong if it is cut as short as a search may be.
LIST_FACTOR = 3

_KINDS = {
    "todo": r"\bto-?dos?\b|\bto do list|\b(?:have|need|left) to do\b|\breminders?\b|\bmy tasks\b"
    r"|待办(?:事项|清单|列表)?|要做的|提醒",
    "preference": r"\bpreferences?\b|\bmy rules\b|偏好|喜好",
    "fact": r"\babout (?:me|myself)\b|\bfacts?\b|\b(?:you|to) remember(?:ed)?\W*$|关于我|记住了|记得(?:什么|哪些)|记了",
}
_LAST_TIME = re.compile(
    r"\bearlier\b(?! t)|\b(?:last|previous) (?:time|session|conversation|chat)\b|\bleave off\b|\bleft off\b|上一?[次回]"
)
_DOING = re.compile(r"\b(?:ma[kd]e|buil[dt]|creat|wr[io]t|work|chang|edit|r[au]n\b|do\b|done|doing)|做|写|建|改|干|弄")
_ABOUT_ONESELF = re.compile(
    r"^(?:wh[aeio]|how\b).*\b(?:i|my|our)\b|^(?:do|did|am|can|should) i\b"
    r"|我.*(?:什么|哪|谁|几|多少|吗)"
)
# Unlike "how do I…", these can only be answered by something that the user has said.
_ABOUT_OWN_LIFE = re.compile(
    r"^(?:who|what|where|when|which|how (?:old|many|much))\b.*\b(?:my|am i)\b|^我.*(?:什么|哪|谁|几|多少)"
)
_ABOUT_TALK = re.compile(r"\b(?:ask|talk|discuss|say|said|tell|told)|问|说|聊")
_QUESTION = re.compile(r"^(?:wh[aeio]|how\b)|\?|什么|哪|谁|几|多少")
# Words about remembering, which say nothing of what is to be remembered.
_ASKING = re.compile(
    r"\b(?:ask|talk|discuss|chat|tell|told|remember|remind|recall|know|list|show|happen|make|made|making|work|done|earlier)"
    r"(?:e?d|ing)?\b|问|说|聊|讨论|告诉|记得|知道|让|做|干|过|有|些|事情?|列出|之前"
)


def unasked(database: Database, query: Query, in_prompt: list[int], limit: int) -> list[MemoryEntry]:
    # "Thanks" is very like every earlier thanks, and needs none of them.
    wanted = terms(query.text)
    if len(wanted) < 2 and not any(map(is_exact, wanted)) and not _QUESTION.search(folded(query.text)):
        return []
    hits = [hit for hit in _relevant(database, query, in_prompt, asked=False) if hit.kind != "preference"]
    return _entries(database, query, [hit.id for hit in hits[: min(limit, MOST_UNASKED)]])


def asked(database: Database, query: Query, in_prompt: list[int], opened: float, limit: int) -> list[MemoryEntry]:
    """`opened` is when the conversation was opened; whatever came before that can be "last time"."""
    scope, rest = _scope(database, query, opened)
    query.favoured = scope or []
    hits: list[Hit] = []
    if terms(_ASKING.sub(" ", rest)):
        hits = _relevant(database, query, [id for id in in_prompt if id not in query.favoured], asked=True)
    elif scope is None:
        scope = [
            entry.id for entry in Store(database).latest(None, limit + len(in_prompt)) if entry.id not in in_prompt
        ][:limit]
    # With no clear answer to the rest of the question, the kind or the time was all that it asked for.
    if scope and not any(_strength(hit) >= CLEAR for hit in hits):
        return _entries(database, query, scope[: limit * LIST_FACTOR][::-1], brief=True)
    ids = dict.fromkeys([*(hit.id for hit in hits), *query.favoured])
    return _entries(database, query, list(ids)[:limit])


def _relevant(database: Database, query: Query, in_prompt: list[int], *, asked: bool) -> list[Hit]:
    personal = bool(_ABOUT_ONESELF.search(folded(query.text)))
    own_life = _ABOUT_OWN_LIFE.search(folded(query.text)) and not _ABOUT_TALK.search(folded(query.text))

    def needed(hit: Hit) -> float:
        if hit.similarity is None:
            return 0.01 if asked else 0.6
        # A line of an imported conversation is no more a statement of fact than a turn is.
        if hit.kind == "turn" or SPEAKER.match(hit.text):
            return 0.3 if asked else CLEAR if own_life else 0.65
        return 0.25 if asked else 0.35 if personal else CLEAR

    seen = {frozenset(terms(query.text))}
    hits: list[Hit] = []
    for hit in search(database, query)[:30]:
        if hit.id in in_prompt or _strength(hit) < needed(hit):
            continue
        if hit.kind == "turn":
            # That the same thing was asked before tells the model nothing, and its old answer may be stale.
            request = frozenset(terms(request_of(hit.text)))
            if request in seen and not (asked and DID in hit.text):
                continue
            # Nor does the same question in other words, whose reply may have been "I don't know".
            if own_life and DID not in hit.text and _ABOUT_OWN_LIFE.search(folded(request_of(hit.text))):
                continue
            seen.add(request)
        hits.append(hit)
    # Beside a clear answer, the rest only cost time.
    least = (0.5 if asked else 0.75) * min(1, max(map(_strength, hits), default=0))
    return [hit for hit in hits if _strength(hit) >= least]


def _strength(hit: Hit) -> float:
    """Likeness of meaning, raised by shared words. Without the helper the words must do."""
    if hit.similarity is None:
        return hit.coverage + 0.2 * hit.exact
    return hit.similarity + 0.4 * hit.coverage + 0.2 * hit.exact


def _scope(database: Database, query: Query, opened: float) -> tuple[list[int] | None, str]:
    """The memories of the kind and time that the question names, newest first, and the rest of the question."""
    rest = folded(query.text)
    conditions: list[str] = []
    parameters: list[object] = []
    for kind, pattern in _KINDS.items():
        if re.search(pattern, rest):
            rest = re.sub(pattern, " ", rest)
            conditions.append("kind IN ('fact', 'preference')" if kind == "fact" else f"kind = '{kind}'")
            break
    period = find_period(rest, datetime.now())
    if period:
        rest = period.rest
        # "My to-dos for today" are not those that were added today.
        if conditions != ["kind = 'todo'"]:
            conditions.append("created >= ? AND created < ?")
            parameters += [period.start, period.end]
    elif _LAST_TIME.search(rest) and not conditions:
        doing = bool(_DOING.search(rest))
        rest = _LAST_TIME.sub(" ", rest)
        if ids := _last_time(database, query.workspace, opened, doing=doing):
            return ids, rest
    if not conditions:
        return None, rest
    sql = f"SELECT id FROM memories WHERE {' AND '.join(conditions)} ORDER BY created DESC, id DESC LIMIT 500"
    return database.column(sql, *parameters), rest


def _last_time(database: Database, workspace: str, opened: float, *, doing: bool) -> list[int]:
    """The last conversation in which something was done, or else said; this project's before any other's."""
    rows = database.rows(
        "SELECT m.id, conversation, workspace = ?, instr(m.text, ?) > 0, instr(m.text, ?) > 0"
        " FROM (SELECT * FROM memories WHERE kind = 'turn' AND created < ? ORDER BY created DESC LIMIT 1000) AS m"
        " JOIN turns ON turn = turns.id ORDER BY m.created DESC",
        *(workspace, DID, REPLIED, opened),
    )
    if not rows:
        return []
    _, chosen, _, acted, _ = max(rows, key=lambda row: (row[3] or row[4], row[2], doing and row[3]))
    return [id for id, conversation, _, did, _ in rows if conversation == chosen and (did or not (doing and acted))]


def _entries(database: Database, query: Query, ids: list[int], *, brief: bool = False) -> list[MemoryEntry]:
    wanted = terms(query.text)
    return [
        entry.model_copy(update={"text": _excerpt(entry.text, wanted, brief=brief)})
        for entry in Store(database).get(ids)
    ]


def _excerpt(text: str, wanted: list[str], *, brief: bool) -> str:
    if brief or len(text) > LONGEST_RECALLED:
        request, did, actions = without_reply(text).partition(DID)
        if did:
            return f"{shortened(request, 100)} — Did: {shortened(actions, LONGEST_RECALLED - 100)}"
    if brief and REPLIED in text:
        return shortened(request_of(text), LONGEST_RECALLED)
    text = text.replace(DID, " — Did: ").replace(REPLIED, " — Replied: ")
    # A long text is shown from where it holds most of the question's words.
    starts = range(0, max(1, len(text) - LONGEST_RECALLED // 2), LONGEST_RECALLED // 3)
    start = max(starts, key=lambda at: sum(term in text[at : at + LONGEST_RECALLED - 20].lower() for term in wanted))
    return shortened(f"…{text[start:]}" if start and len(text) > LONGEST_RECALLED else text, LONGEST_RECALLED)
