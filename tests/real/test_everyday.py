"""A few requests of each kind, judged by outcome, with the real compact model."""

from benchmarks.everyday import score
from benchmarks.tasks import REQUESTS

SUBSET = r"(look-(4|10|19)|shell-(1|9)|file-(2|13)|code-(1|12)|edit-1|chain-6|follow-2|talk-(1|6)|role-1|memory-1)$"


def test_everyday_requests_come_out_right(real_model, monkeypatch):
    monkeypatch.setenv("SAYSO_MODEL", real_model)
    results = list(score(REQUESTS / "tune", SUBSET))
    wrong = [(result.task.id, result.faults) for result in results if result.faults]
    assert len(results) == 16
    # Another processor may round differently, and a small model then says something else.
    assert len(wrong) <= 1, wrong
