"""The storm's short form: one of every fault. `python -m tests.chaos` is the long one."""

import pytest

from tests.chaos.storm import DECK, weather

pytestmark = pytest.mark.system


async def test_runs_end_as_they_would_have_without_faults(tmp_path):
    findings = await weather(tmp_path, seed=1, runs=5, faults=len(DECK), gap_s=0.5, at_once=5)

    assert findings.broken == []
    assert findings.counts["kinds of fault"] == len(DECK)
    assert findings.counts["requests"] > findings.counts["finished calls"] > 0
