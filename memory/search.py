"""The one retrieval: candidates from keywords, Chroma and dates, with their neighbours, ranked together."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .corrections import corrects
from .database import IN_LIST, Database, listed
from .periods import Period, find_period
from .ranking import REACH, Candidates, Flags, Scores, score
from .vectors import load_vectors
from .wire import Vectors
from .words import has_name, is_exact, phrase, terms

SEEDS = 60
MOST_TERMS = 24
# People tell of a thing for some days after it happened.
TOLD_WITHIN_S = 7 * 86400


@dataclass
class Query:
    text: str
    workspace: str
    vector: Vectors | None = None
    # Chroma's candidates.
    nearest: Sequence[int] = ()
    # Memories that the question points at in some other way, such as those of the last conversation.
    favoured: Sequence[int] = ()
    kind: str | None = None
    seeds: int = SEEDS


class Hit(NamedTuple):
    id: int
    kind: str
    text: str
    # The cosine, or None without an embedding.
    similarity: float | None
    # The share of the query's terms that it holds, by weight.
    coverage: float
    exact: bool


def search(database: Database, query: Query) -> list[Hit]:
    """Every candidate, best first."""
    newest: int = database.value("SELECT coalesce(max(id), 0) FROM memories")
    period = find_period(query.text, datetime.now())
    wanted = (terms(period.rest if period else query.text) or query.text.split())[:MOST_TERMS]
    has_term = _postings(database, wanted, newest)
    counts = has_term.sum(axis=1)
    rarity = np.log1p((newest - counts + 0.5) / (counts + 0.5)).astype(np.float32)
    weights = rarity / rarity.sum()
    found = _load(database, _seeds(database, query, period, weights @ has_term), has_term, query.vector)
    if found is None:
        return []

    exact = _exactness(found, wanted)
    coverage = weights @ found.has_term
    scores = score(found, wanted, weights, query.vector) + 8 * exact
    scores += 4 * np.isin(found.ids, query.favoured)
    # Facts hold everywhere, and a project's own conversations come first in it.
    scores += 1.5 * ((found.kinds != "turn") | (found.workspaces == query.workspace))
    if period:
        for end in (period.end, period.end + TOLD_WITHIN_S):
            scores += 2.3 * ((found.created >= period.start) & (found.created < end))

    order: list[int] = np.lexsort((-found.created, -scores)).tolist()
    embedded = np.count_nonzero(found.vectors, axis=1)
    similarity = found.vectors @ query.vector if query.vector is not None else coverage
    kinds: list[str] = found.kinds.tolist()
    return [
        Hit(
            int(found.ids[i]),
            kinds[i],
            found.texts[i],
            float(similarity[i]) if embedded[i] else None,
            coverage[i],
            exact[i] > 0,
        )
        for i in _corrections_first(found, [i for i in order if query.kind in (None, kinds[i])])
    ]


def _postings(database: Database, wanted: list[str], newest: int) -> Flags:
    """A row for each term and a column for each id."""
    has_term = np.zeros((len(wanted), newest + 1), bool)
    for row, term in enumerate(wanted):
        # One string is several times quicker to hand over than a row for each id.
        sql = "SELECT group_concat(rowid) FROM keywords WHERE keywords MATCH ? AND rowid <= ?"
        if ids := database.value(sql, phrase(term), newest):
            has_term[row, np.fromstring(ids, int, sep=",")] = True
    return has_term


def _seeds(database: Database, query: Query, period: Period | None, coverage: Scores) -> list[int]:
    def best(ids: ArrayLike) -> list[int]:
        among = np.array(ids, int)
        among = among[among < len(coverage)]
        return among[np.lexsort((-among, -coverage[among]))[: query.seeds]].tolist()

    def best_where(condition: str, *parameters: object) -> list[int]:
        sql = f"SELECT id FROM memories WHERE {condition} ORDER BY created DESC LIMIT 2000"
        return best(database.column(sql, *parameters))

    seeds = [*query.nearest, *best(query.favoured), *best(np.flatnonzero(coverage))]
    # The newest may not have reached Chroma yet.
    seeds += database.column("SELECT id FROM memories ORDER BY id DESC LIMIT 10")
    # Thousands of turns must not crowd out the few facts.
    seeds += best_where("kind = ?", query.kind or "fact")
    if period:
        seeds += best_where("created BETWEEN ? AND ?", period.start, period.end + TOLD_WITHIN_S)
    return seeds


def _load(database: Database, seeds: list[int], has_term: Flags, like: Vectors | None) -> Candidates | None:
    near = {seed + step for seed in seeds for step in range(1 - REACH, REACH)}
    rows = database.rows(
        f"SELECT id, created, workspace, kind, substr(text, 1, 3000) FROM memories WHERE id {IN_LIST} ORDER BY id",
        listed(id for id in near if id < has_term.shape[1]),
    )
    if not rows:
        return None
    ids, created, workspaces, kinds, texts = zip(*rows, strict=True)
    vectors = np.zeros((len(ids), 0 if like is None else len(like)), np.float32)
    if like is not None:
        embedded, stored = load_vectors(database, ids)
        if stored.shape[1] == len(like):
            vectors[np.searchsorted(ids, embedded)] = stored
    columns = np.array(ids), np.array(created), np.array(workspaces), np.array(kinds)
    return Candidates(*columns, list(texts), vectors, has_term[:, ids])


def _exactness(found: Candidates, wanted: list[str]) -> Scores:
    """The index cannot tell notes.md from old_notes.md, so a match there earns only half."""
    exact = np.zeros(len(found.ids), np.float32)
    rows = [(term, row) for term, row in zip(wanted, found.has_term, strict=True) if is_exact(term)]
    for term, row in rows:
        for index in np.flatnonzero(row).tolist():
            exact[index] += (1 if has_name(term, found.texts[index]) else 0.5) / len(rows)
    return exact


def _corrections_first(found: Candidates, order: list[int], depth: int = 6) -> list[int]:
    for place in range(min(depth, len(order))):
        for later in range(place + 1, min(depth, len(order))):
            old, new = order[place], order[later]
            if found.created[new] > found.created[old] and corrects(found.texts[new], found.texts[old]):
                order.insert(place, order.pop(later))
    return order
