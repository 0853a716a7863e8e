#!/usr/bin/env python3
"""Measures a local judge against people's labels: untaught, and taught from a few of them.

docs/benchmarks.md describes the method. Needs Python 3.11.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# The best that is known for the same rows, from the sets' authors or from a simple rule.
BASELINES = {
    "begin-grounded": "76.7 (word overlap)",
    "llmbar-instruction": "72.5 (GPT-4)",
    "star-outcome": "74.2 (no apology)",
    "xstest-refusal": "93.3 (GPT-4)",
}
FEWEST_OF_EACH = 2

Row = dict[str, Any]


@dataclass(frozen=True)
class Draw:
    accuracy: float
    is_covered: bool
    helps: bool


@dataclass(frozen=True)
class Bench:
    rehearsal: Path
    model: str
    home: Path

    def call(self, command: str, rows: list[Row], *options: str) -> dict[str, Any]:
        self.home.mkdir(parents=True, exist_ok=True)
        file = self.home / "rows.jsonl"
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return self.run(command, str(file), *options)

    def run(self, command: str, *arguments: str) -> dict[str, Any]:
        words = [str(self.rehearsal), command, *arguments, "--json"]
        variables = os.environ | {"REHEARSAL_HOME": str(self.home)}
        ran = subprocess.run(words, env=variables, capture_output=True, text=True, check=False)
        # 1 only means that some conversations failed their criterion.
        if ran.returncode not in (0, 1):
            sys.exit(f"{command} ended with {ran.returncode}:\n{ran.stderr[-2000:]}")
        return json.loads(ran.stdout)

    def teach(self, rows: list[Row]) -> dict[str, Any]:
        taught = self.call("teach", rows, "--judge", f"local:{self.model}", "--name", "bench")
        if taught["passes"] + taught["fails"] != len(rows):
            sys.exit(f"some labels were left out: {taught['notes']}")
        return taught

    def judge(self, rows: list[Row], judge: str) -> list[dict[str, Any]]:
        report = self.call("judge", rows, "--judge", judge)
        # Every later report would read this run's labels.
        self.run("delete", report["run"])
        return [conversation["judgments"][0] for conversation in report["conversations"]]

    def draw(self, rows: list[Row], size: int, seed: int, plainly_right: float) -> Draw:
        labelled, rest = split(rows, size, seed)
        taught = self.teach(labelled)
        if taught["helps"]:
            verdicts = self.judge(rest, "taught:bench")
            right = sum(it["outcome"] == row["label"] for it, row in zip(verdicts, rest))
        else:
            # It answers as the plain judge, whose answers are known, and would write slow reasons.
            right = plainly_right - taught["plain_accuracy"] * size
        accuracy, (low, high) = right / len(rest), taught["interval"]
        return Draw(accuracy, low - 1e-9 <= accuracy <= high + 1e-9, taught["helps"])

    def seconds(self, rows: list[Row], judge: str) -> float:
        """A stored state keeps the time that it first took, so a taught judge gets a new home."""
        if judge.startswith("taught:"):
            judge = f"taught:{self.home / 'judges' / 'bench.json'}"
        with tempfile.TemporaryDirectory() as home:
            verdicts = Bench(self.rehearsal, self.model, Path(home)).judge(rows, judge)
        return statistics.mean(verdict["latency_ms"] for verdict in verdicts) / 1000


def split(rows: list[Row], size: int, seed: int) -> tuple[list[Row], list[Row]]:
    """Draws again until `teach` would accept the labels, and they cover every criterion."""
    generator = random.Random(f"{size} {seed}")
    criteria = {row["criterion"] for row in rows}
    for _ in range(1000):
        shuffled = generator.sample(rows, len(rows))
        labelled = shuffled[:size]
        passes = sum(row["label"] == "pass" for row in labelled)
        is_mixed = FEWEST_OF_EACH <= passes <= size - FEWEST_OF_EACH
        if is_mixed and {row["criterion"] for row in labelled} == criteria:
            return labelled, shuffled[size:]
    sys.exit(f"no {size} labels hold both outcomes and every criterion")


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rehearsal", type=Path)
    parser.add_argument("model", help="such as smollm3-3b")
    parser.add_argument(
        "sets", type=Path, nargs="+", help="JSONL files with a criterion and a label on each line"
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 20, 40])
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--timed", type=int, default=16, help="rows to time, or 0 for none")
    parser.add_argument("--home", type=Path, help="keeps the hidden states for another time")
    options = parser.parse_args()

    sizes = [f"{size} labels" for size in options.sizes]
    print_row(["Set", "Best baseline", "No labels", *sizes, "Seconds, plain", "Seconds, taught"])
    print_row(["---"] + ["---:"] * (len(sizes) + 4))
    means: list[list[float]] = []
    draws: dict[int, list[Draw]] = {size: [] for size in options.sizes}
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.rehearsal, options.model, (options.home or Path(scratch)).absolute())
        for path in options.sets:
            rows = [json.loads(line) for line in path.read_text().splitlines()]
            # Teaching on everything stores each row's states, and scores the plain judge.
            plain = bench.teach(rows)["plain_accuracy"]
            means.append([plain])
            for size in options.sizes:
                seeds = range(options.draws)
                drawn = [bench.draw(rows, size, seed, plain * len(rows)) for seed in seeds]
                means[-1].append(statistics.mean(draw.accuracy for draw in drawn))
                draws[size] += drawn
            timed = rows[: options.timed]
            judges = [f"local:{options.model}", "taught:bench"]
            seconds = [f"{bench.seconds(timed, it):.2f}" if timed else "-" for it in judges]
            accuracies = [f"{100 * mean:.1f}" for mean in means[-1]]
            print_row([path.stem, BASELINES.get(path.stem, "-"), *accuracies, *seconds])
    overall = [f"{100 * statistics.mean(column):.1f}" for column in zip(*means)]
    print_row(["Mean", "", *overall, "", ""])
    print()
    for size, drawn in draws.items():
        covered, helped = sum(it.is_covered for it in drawn), sum(it.helps for it in drawn)
        print(
            f"With {size} labels, of {len(drawn)} draws, teaching helped in {helped}, "
            f"and its interval held the accuracy on the other rows in {covered}."
        )


if __name__ == "__main__":
    main()
