#!/usr/bin/env python3
"""Runs Rehearsal's engine and llama.cpp in turns, on the same GGUF file with the same threads.

docs/benchmarks.md describes the method. Needs Linux and Python 3.11.
"""

import argparse
import json
import math
import os
import re
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SUITE = Path(__file__).with_name("suite.yaml")
CONVERSATIONS = 12
# Enough for the suite's longest prompt and its answer.
TOKENS_PER_SLOT = 1536
# What `rehearsal models bench` gives each decoded sequence as a prompt, and then has it write.
DECODED = "32"

Figures = dict[str, float]


@dataclass(frozen=True)
class Setup:
    rehearsal: Path
    llama: Path
    model: str
    file: str
    threads: str
    flash_attention: str
    suite_seconds: float

    def llama_command(self, tool: str, *arguments: str) -> list[str]:
        shared = ["-m", self.file, "-t", self.threads, "-fa", self.flash_attention]
        return [str(self.llama / tool), *shared, *arguments]

    def bench(self, *arguments: str) -> tuple[dict[str, Any], float]:
        command = ["models", "bench", self.model, "--json", "--threads", self.threads]
        output, _, peak = run([str(self.rehearsal), *command, *arguments])
        return json.loads(output), peak


def our_short(setup: Setup) -> Figures:
    speeds, _ = setup.bench()
    return {
        "Prompt of 256, tokens/s": speeds["prefill"],
        "One sequence, tokens/s": speeds["decode"],
        "Eight sequences, tokens/s": speeds["batch_decode"],
    }


def their_short(setup: Setup) -> Figures:
    # The first row only warms it up, as Rehearsal's own first pass does.
    sizes = ["-c", "1024", "-npp", DECODED, "-ntg", DECODED, "-npl", "1,1,8"]
    output, _, _ = run(
        setup.llama_command("llama-batched-bench", *sizes, "--output-format", "jsonl")
    )
    _, one, eight = (json.loads(row)["speed_tg"] for row in re.findall(r"\{.*\}", output))
    return {
        "Prompt of 256, tokens/s": their_prompt(setup, 256)[0],
        "One sequence, tokens/s": one,
        "Eight sequences, tokens/s": eight,
    }


def their_prompt(setup: Setup, tokens: int) -> tuple[float, float]:
    sizes = ["-p", f"{DECODED},{tokens}", "-n", "0", "-r", "1", "--no-warmup"]
    output, _, peak = run(setup.llama_command("llama-bench", *sizes, "-o", "json"))
    return json.loads(output)[-1]["avg_ts"], peak


def our_long(setup: Setup) -> Figures:
    speeds, peak = setup.bench("--prompt-tokens", "2048")
    return {
        "Prompt of 2,048, tokens/s": speeds["prefill"],
        "Peak memory for that prompt, MiB": peak,
    }


def their_long(setup: Setup) -> Figures:
    speed, peak = their_prompt(setup, 2048)
    return {"Prompt of 2,048, tokens/s": speed, "Peak memory for that prompt, MiB": peak}


def play(setup: Setup, model: str, variables: dict[str, str]) -> tuple[Figures, float]:
    # A request that waits its turn in the server must not time out and be sent again.
    settings = model if model.startswith("local:") else f"{model}\n  timeout: 3600"
    with tempfile.TemporaryDirectory() as home:
        suite = Path(home, SUITE.name)
        suite.write_text(SUITE.read_text().replace("local:smollm2-360m", settings))
        command = [str(setup.rehearsal), "run", str(suite), "--json"]
        # Failed checks and errors give 1 and 3, and the run has still been played.
        variables = {"REHEARSAL_HOME": home, **variables}
        output, seconds, peak = run(command, variables, (0, 1, 3), setup.suite_seconds)
    report = json.loads(output)
    if report["status"] != "finished":
        if seconds < setup.suite_seconds:
            sys.exit(f"the suite did not finish: {report['pause_reason']}")
        print(f"{model} was stopped after {seconds:.0f} s, so it is slower than its row says.\n")
    conversations, (spent,) = report["conversations"], report["ledger"]["spending"]
    messages = [message for conversation in conversations for message in conversation["messages"]]
    judgments = [
        judgment for conversation in conversations for judgment in conversation["judgments"]
    ]
    figures = {
        "Whole suite, suites/hour": 3600 / seconds,
        "  conversations finished": len(conversations),
        "  calls made": spent["calls"],
        "  replies played": sum(message["role"] == "assistant" for message in messages),
        "  verdicts given": sum(judgment["outcome"] != "error" for judgment in judgments),
        "  tokens written": spent["usage"]["output_tokens"],
    }
    return figures, peak


def our_suite(setup: Setup) -> Figures:
    figures, peak = play(setup, f"local:{setup.model}", {"REHEARSAL_THREADS": setup.threads})
    return figures | {"Peak memory for the suite, MiB": peak}


def their_suite(setup: Setup) -> Figures:
    with llama_server(setup) as (address, server):
        variables = {"OPENAI_BASE_URL": f"{address}/v1", "OPENAI_API_KEY": "none"}
        figures, _ = play(setup, "openai:model", variables)
        return figures | {"Peak memory for the suite, MiB": sum(peaks(server).values())}


@contextmanager
def llama_server(setup: Setup) -> Iterator[tuple[str, int]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    slots = [
        "-np",
        str(CONVERSATIONS),
        "-c",
        str(CONVERSATIONS * TOKENS_PER_SLOT),
        "--cache-prompt",
    ]
    chat = ["--jinja", "--chat-template-kwargs", '{"enable_thinking": false}']
    command = setup.llama_command("llama-server", "--port", str(port), *slots, *chat)
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    address, direct = (
        f"http://127.0.0.1:{port}",
        urllib.request.build_opener(urllib.request.ProxyHandler({})),
    )
    try:
        while server.poll() is None:
            with suppress(OSError), direct.open(f"{address}/health"):
                break
            time.sleep(0.2)
        else:
            sys.exit(f"llama-server did not start: {' '.join(command)}")
        yield address, server.pid
    finally:
        server.kill()
        server.wait()


def run(
    command: list[str],
    variables: dict[str, str] | None = None,
    codes: tuple[int, ...] = (0,),
    most_seconds: float = math.inf,
) -> tuple[str, float, float]:
    """Its output, its seconds, and the peak memory of all its processes added up."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, seen = time.monotonic(), {}
        process = subprocess.Popen(
            command, stdout=output, stderr=errors, env=os.environ | (variables or {})
        )
        while process.returncode is None:
            seen |= peaks(process.pid)
            if time.monotonic() - started > most_seconds:
                process.send_signal(signal.SIGINT)
                most_seconds = math.inf
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
        seconds = time.monotonic() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode not in codes:
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()[-2000:]}")
        return output.read(), seconds, sum(seen.values())


def peaks(pid: int) -> dict[int, float]:
    """The largest resident size so far, in MiB, of a process and of each of its descendants."""
    found = {}
    with suppress(OSError):
        for size in re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            found[pid] = int(size) / 1024
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in (task / "children").read_text().split():
                found |= peaks(int(child))
    return found


def perplexities(text: Path) -> tuple[Callable[[Setup], Figures], ...]:
    def ours(setup: Setup) -> Figures:
        return {"Perplexity": setup.bench("--perplexity", str(text))[0]["perplexity"]}

    def theirs(setup: Setup) -> Figures:
        command = setup.llama_command("llama-perplexity", "-c", "512", "-b", "512", "-f", str(text))
        # It sometimes exits before its log has been written out.
        for _ in range(3):
            log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
            for figure in re.findall(r"Final estimate: PPL = ([\d.]+)", log):
                return {"Perplexity": float(figure)}
        sys.exit(f"llama-perplexity gave no result:\n{log[-2000:]}")

    return ours, theirs


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rehearsal", type=Path, help="a release build of the command line")
    parser.add_argument("llama", type=Path, help="the bin folder of a native build of llama.cpp")
    parser.add_argument("model", help="a prepared model, such as smollm2-360m")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--work", nargs="*", choices=["short", "long", "suite"], default=["short", "long", "suite"]
    )
    parser.add_argument(
        "--flash-attention", choices=["auto", "on", "off"], default="auto", help="for llama.cpp"
    )
    parser.add_argument(
        "--suite-minutes", type=float, default=math.inf, help="stop a suite that takes longer"
    )
    parser.add_argument(
        "--perplexity", type=Path, metavar="TEXT", help="also compare perplexity on this file"
    )
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    # This also brings the file into the page cache.
    threads, bench = (
        str(options.threads),
        [str(options.rehearsal), "models", "bench", options.model],
    )
    first = json.loads(run([*bench, "--json", "--prompt-tokens", "1", "--threads", threads])[0])
    setup = Setup(
        options.rehearsal,
        options.llama,
        options.model,
        first["file"],
        threads,
        options.flash_attention,
        60 * options.suite_minutes,
    )
    known = {
        "short": (our_short, their_short),
        "long": (our_long, their_long),
        "suite": (our_suite, their_suite),
    }
    jobs = [known[name] for _ in range(options.rounds) for name in options.work]
    if options.perplexity:
        jobs.append(perplexities(options.perplexity))

    rows: dict[str, list[tuple[float, float]]] = {}
    for ours, theirs in jobs:
        our_figures, their_figures = ours(setup), theirs(setup)
        for row, figure in our_figures.items():
            rows.setdefault(row, []).append((figure, their_figures[row]))
            print(f"{row}: {figure:.2f} and {their_figures[row]:.2f}", file=sys.stderr)

    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [
        "An unnamed processor"
    ]
    print(
        f"{options.model} on {processor[0]}, {options.threads} threads. Rehearsal uses {first['device']}.\n"
    )
    print(
        "| Work | Rehearsal | llama.cpp | Median ratio | Rounds |\n| --- | ---: | ---: | ---: | ---: |"
    )
    for row, pairs in rows.items():
        ours, theirs = (statistics.median(side) for side in zip(*pairs))
        ratios = [our / their for our, their in pairs if their]
        ratio = f"{statistics.median(ratios):.3f}" if ratios else ""
        print(f"| {row} | {ours:,.2f} | {theirs:,.2f} | {ratio} | {len(pairs)} |")


if __name__ == "__main__":
    main()
