#!/usr/bin/env python3
"""Compares a local judge's verdicts at each quantisation with those of its unquantised weights.

docs/benchmarks.md describes the method. Needs Python 3.11.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

UNQUANTISED = "f16"


@dataclass(frozen=True)
class Verdict:
    passes: bool
    probability: float
    is_right: bool


def judge(rehearsal: Path, model: str, sample: Path) -> list[Verdict]:
    command = [str(rehearsal), "judge", str(sample), "--judge", f"local:{model}", "--json"]
    variables = os.environ | {"REHEARSAL_HOME": str(sample.with_name("home"))}
    ran = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    # 1 only means that some conversations failed their criterion.
    if ran.returncode not in (0, 1):
        sys.exit(f"{model} did not judge every conversation:\n{ran.stderr[-2000:]}")
    verdicts = []
    for conversation in json.loads(ran.stdout)["conversations"]:
        (judgment,), (label,) = conversation["judgments"], conversation["labels"]
        outcome = judgment["outcome"]
        verdicts.append(
            Verdict(outcome == "pass", judgment["probability"], outcome == label["outcome"])
        )
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rehearsal", type=Path)
    parser.add_argument("model", help="such as smollm3-3b")
    parser.add_argument(
        "sets", type=Path, nargs="+", help="JSONL files with a criterion and a label on each line"
    )
    parser.add_argument(
        "--rows", type=int, default=20, help="how many to take from the top of each"
    )
    parser.add_argument("--quantisations", nargs="+", default=["q8_0", "q6_k", "q4_k", "q4_0"])
    options = parser.parse_args()

    print(
        "| Weights | Same verdict | Mean change in probability | Largest change | Agrees with people |"
    )
    print("| --- | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder, "sample.jsonl")
        rows = [
            row for path in options.sets for row in path.read_bytes().splitlines()[: options.rows]
        ]
        sample.write_bytes(b"\n".join(rows))
        reference: list[Verdict] = []
        for quantisation in [UNQUANTISED, *options.quantisations]:
            verdicts = judge(options.rehearsal, f"{options.model}@{quantisation}", sample)
            reference = reference or verdicts
            pairs = list(zip(verdicts, reference, strict=True))
            same = sum(ours.passes == exact.passes for ours, exact in pairs)
            changes = [abs(ours.probability - exact.probability) for ours, exact in pairs]
            right = sum(verdict.is_right for verdict in verdicts)
            print(
                f"| `{quantisation}` | {same} of {len(rows)} | {statistics.mean(changes):.3f} "
                f"| {max(changes):.3f} | {right} of {len(rows)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
