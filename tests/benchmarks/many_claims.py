"""The CPU that all the services spend on `copydesk check --claims`, for 1,000 claims and for 10,000.

python -m tests.benchmarks.many_claims
"""

import json
import tempfile

from tests.workspace import Workspace


def claims(count):
    """One in ten is false."""
    for n in range(count):
        source = f"Depot {n} shipped {n + 500} crates in March. It has a staff of {n % 40 + 2}."
        claim = f"Depot {n} shipped {n + (500 if n % 10 else 777)} crates in March."
        yield json.dumps({"id": str(n), "claim": claim, "source": source})


def cpu_s(workspace, count):
    def spent():
        return sum(sum(each.cpu_times()[:4]) for each in workspace.processes())

    (workspace.folder / "claims.jsonl").write_text("\n".join(claims(count)))
    before = spent()
    done = workspace.run("check", "--claims", "claims.jsonl", "--engine", "extractive")
    assert len(done.stdout.splitlines()) == count, done.stderr
    return spent() - before


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Workspace(folder, COPYDESK_ACK_WAIT_S="20") as own:
        own.up()
        _, few, many = (cpu_s(own, each) for each in (100, 1_000, 10_000))
    print(f"{many / few:.1f} times: {many:.1f} CPU seconds for 10,000 claims, and {few:.1f} for 1,000")
