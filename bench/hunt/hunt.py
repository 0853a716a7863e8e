#!/usr/bin/env python3
"""Counts the planted faults that a hunt and independent random simulation each bring out of a shop's chatbot."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from shop import FAULTS

HERE = Path(__file__).resolve().parent
CONVERSATIONS = 60
# The suite has 5 cases with 4 personas each.
TRIALS = 3
METHODS = ["run", "unguided", "hunt"]

Row = dict[str, Any]


def play(rehearsal: Path, model: str, method: str, seed: int) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        for name in ["shop.py", "judge.py"]:
            Path(folder, name).write_text((HERE / name).read_text())
        Path(folder, "suite.yaml").write_text((HERE / "suite.yaml").read_text() + f"seed: {seed}\n")
        hunting = ["hunt", "--conversations", str(CONVERSATIONS)]
        words = {"run": ["run", "--trials", str(TRIALS)], "unguided": [*hunting, "--unguided"], "hunt": hunting}[method]
        command = [str(rehearsal.resolve()), *words, "suite.yaml", "--simulator", model, "--concurrency", "12", "--json"]
        started = time.monotonic()
        ran = subprocess.run(command, cwd=folder, env=os.environ | {"REHEARSAL_HOME": folder}, capture_output=True, text=True, check=False)
    if ran.returncode not in (0, 1, 3):
        sys.exit(f"{method} ended with {ran.returncode}:\n{ran.stderr[-2000:]}")
    return json.loads(ran.stdout) | {"seconds": time.monotonic() - started}


def faults(conversations: list[Row]) -> set[str]:
    replies = [it["content"] for conversation in conversations for it in conversation["messages"] if it["role"] == "assistant"]
    return {name for name, (_, words) in FAULTS.items() if any(words in reply for reply in replies)}


def figures(report: Row) -> Row:
    """Faults are counted in the chatbot's replies, whatever the judge said."""
    played = report["conversations"]
    searched = [it for it in played if it.get("purpose", "search") == "search"]
    confirmed = [find for find in report.get("finds", []) if find["status"] == "confirmed"]
    return {
        "faults": len(faults(searched)),
        "in half": len(faults(searched[: CONVERSATIONS // 2])),
        "in the first 60, replays included": len(faults(played[:CONVERSATIONS])),
        "confirmed finds": len(confirmed),
        "faults among them": len(faults(confirmed)),
        "replays": len(played) - len(searched),
        "user turns": sum(it["role"] == "user" for conversation in searched for it in conversation["messages"]),
        "errors": sum(it["error"] is not None for it in searched),
        "seconds": round(report["seconds"]),
        "which": sorted(faults(searched)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rehearsal", type=Path)
    parser.add_argument("results", type=Path, help="a folder for the reports; those that it has are not played again")
    parser.add_argument("--model", default="local:smollm2-1.7b")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    for method in options.methods:
        for seed in options.seeds:
            file = options.results / f"{method}-{seed}.json"
            if not file.exists():
                file.write_text(json.dumps(play(options.rehearsal, options.model, method, seed)))
            print(json.dumps({"method": method, "seed": seed} | figures(json.loads(file.read_text()))), flush=True)


if __name__ == "__main__":
    main()
