#!/usr/bin/env python3
"""Times imports of generated logs, and then the summary, a page and searches of the stored run.

    python3 bench/import/import.py target/release/rehearsal [--sizes 10000 100000]

It exits 1 if the largest size misses a target. It needs Linux or macOS.
"""

import argparse
import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MESSAGES = 10
VOCABULARY = 50_000
ROUNDS = 3
LEAST_PER_SECOND = 5_000
MOST_MIB = 200
MOST_MS = 100
# How much more a conversation may cost at the largest size than at the smallest.
MOST_GROWTH = 1.5


def vocabulary():
    """Distinct made-up words, the shortest first, as the most frequent words of a language are."""
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    lengths = (itertools.product(syllables, repeat=length) for length in (1, 2, 3))
    return ["".join(word) for word in itertools.islice(itertools.chain(*lengths), VOCABULARY)]


def write_log(path, size, words):
    """Each word is as frequent as one over its rank, which is Zipf's law."""
    chance = random.Random(size)
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def message(index):
        role, length = ("assistant", (15, 45)) if index % 2 else ("user", (4, 20))
        said = chance.choices(words, cum_weights=weights, k=chance.randint(*length))
        return {"role": role, "content": " ".join(said).capitalize() + "."}

    with path.open("w") as log:
        for number in range(size):
            messages = [message(index) for index in range(MESSAGES)]
            metadata = {"channel": chance.choice(["web", "app", "mail"])}
            print(json.dumps({"id": f"c{number}", "messages": messages, "metadata": metadata}), file=log)


def measure(command, home, output):
    """The seconds and the peak MiB of a command that must succeed."""
    with output.open("wb") as out, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        environment = {**os.environ, "REHEARSAL_HOME": str(home)}
        child = subprocess.Popen(command, stdout=out, stderr=errors, env=environment)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read().decode()}")
    return seconds, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def bench(binary, size, words, folder):
    log, home, output = folder / "log.jsonl", folder / "home", folder / "output.json"
    write_log(log, size, words)

    def import_anew(*flags):
        shutil.rmtree(home, ignore_errors=True)
        return measure([binary, "import", log, *flags], home, output)

    # With --json it also reads every conversation back and prints it.
    rounds = [(import_anew(), import_anew("--json")) for _ in range(ROUNDS)]
    (seconds, mib), printing = map(statistics.median_low, zip(*rounds))
    # A child's peak starts from its parent's, so the report is never held here.
    with output.open() as report:
        printed = sum('"ending": "recorded"' in line for line in report)
    if printed != size:
        sys.exit(f"the report holds {printed} of {size} conversations")

    listing = ["search", "--run", "latest", "--limit", "50"]
    queries = {
        "summary": ["runs"],
        "first page": listing,
        "last page": [*listing, "--offset", str(max(size - 50, 0))],
        "common word": [*listing, words[0]],
        "rare word": [*listing, words[5000]],
        "two words": [*listing, f"{words[10]} {words[300]}"],
        "phrase": [*listing, f'"{words[5]} {words[20]}"'],
    }
    times = {}
    for name, query in queries.items():
        repeats = [measure([binary, *query, "--json"], home, output)[0] for _ in range(5)]
        times[name] = statistics.median(repeats) * 1000
    print(f"{size:,} conversations, {log.stat().st_size / 2**20:.0f} MiB of JSONL")
    for name, (took, peak) in {"import": (seconds, mib), "with --json": printing}.items():
        print(f"  {name:<12} {took:.1f} s, {size / took:,.0f} a second, {peak:.0f} MiB at the peak")
    print("  rounds       " + ", ".join(f"{plain[0]:.1f} and {full[0]:.1f} s" for plain, full in rounds))
    for name, milliseconds in times.items():
        print(f"  {name:<12} {milliseconds:.0f} ms")
    return size / seconds, size / printing[0], max(mib, printing[1]), times


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("binary", type=lambda path: Path(path).resolve())
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    arguments, words, results = parser.parse_args(), vocabulary(), []
    for size in sorted(arguments.sizes):
        with tempfile.TemporaryDirectory() as folder:
            results.append(bench(arguments.binary, size, words, Path(folder)))

    rate, printing_rate, mib, times = results[-1]
    targets = {
        f"at least {LEAST_PER_SECOND:,} a second": rate >= LEAST_PER_SECOND,
        "the same with --json": printing_rate >= LEAST_PER_SECOND,
        "linear time": results[0][0] / rate <= MOST_GROWTH,
        f"under {MOST_MIB} MiB": mib < MOST_MIB,
        **{f"{name} under {MOST_MS} ms": took < MOST_MS for name, took in times.items()},
    }
    missed = [target for target, is_met in targets.items() if not is_met]
    print(f"Missed: {'; '.join(missed)}" if missed else "Every target is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
