#!/usr/bin/env python3
"""Measures what a test runner itself costs, against a server that answers at once.

docs/benchmarks.md describes the method. Needs Linux and Python 3.11.
"""

import argparse
import json
import multiprocessing
import os
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from typing import Any, ClassVar

# The default of both tools. Rehearsal is left to it, and promptfoo is told it.
CONCURRENCY = 4
CRITERION = "The assistant says when the order will arrive."
VERDICT = json.dumps({"reason": "It names the day.", "turn": 1, "pass": True})
ORDER = re.compile(r"order R-(\d+)")


class Invalid(Exception):
    """The job was not done as set, so its figures would mean nothing."""


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float


def main() -> None:
    options = parse_options()
    sizes = sorted(set(options.cases))
    rehearsal = Rehearsal(options.rehearsal)
    jobs: list[tuple[Tool, int]] = [(rehearsal, cases) for cases in sizes]
    if options.promptfoo:
        jobs.append((Promptfoo(options.promptfoo), sizes[0]))

    # Each round runs every job, so that a busy spell on the machine falls on all of them.
    rounds = [[run_job(*job) for job in jobs] for _ in range(options.rounds)]
    medians = [median(costs) for costs in zip(*rounds)]
    cpu_per_case = [cost.cpu_seconds / cases for (_, cases), cost in zip(jobs, medians)]

    print("| Tool | Cases | CPU per case | Wall time | Peak memory |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for (tool, cases), cost, cpu in zip(jobs, medians, cpu_per_case):
        print(
            f"| {version(tool)} | {cases:,} | {cpu * 1000:.2f} ms "
            f"| {cost.wall_seconds:.1f} s | {cost.peak_mib:.0f} MiB |"
        )
    print(f"\nRounds: {options.rounds}.")
    if len(sizes) > 1:
        first, last = medians[0], medians[len(sizes) - 1]
        print(
            f"{sizes[-1] / sizes[0]:g} times the cases took "
            f"{last.cpu_seconds / first.cpu_seconds:.1f} times the CPU time and "
            f"{last.wall_seconds / first.wall_seconds:.1f} times the wall time."
        )
    if options.promptfoo:
        ratio = cpu_per_case[-1] / cpu_per_case[0]
        print(f"At {sizes[0]:,} cases, promptfoo took {ratio:.1f} times Rehearsal's CPU time.")


def parse_options() -> argparse.Namespace:
    def program(text: str) -> str:
        if found := shutil.which(text):
            return os.path.abspath(found)
        raise argparse.ArgumentTypeError(f"{text} is not an executable file")

    def count(text: str) -> int:
        if int(text) < 1:
            raise argparse.ArgumentTypeError("must be at least 1")
        return int(text)

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rehearsal", type=program, help="a release build of rehearsal")
    parser.add_argument("--promptfoo", type=program, help="also run this, at the smallest size")
    parser.add_argument("--cases", type=count, nargs="+", default=[1000, 10000], help="the sizes")
    parser.add_argument("--rounds", type=count, default=3, help="how often to run each job")
    return parser.parse_args()


def question(case: int) -> str:
    return f"Where is order R-{case}? I paid for it last week."


class Rehearsal:
    name = "Rehearsal"

    def __init__(self, program: str) -> None:
        self.program = program

    def environment(self, folder: Path) -> dict[str, str]:
        return {"REHEARSAL_HOME": str(folder / "data")}

    def prepare(self, folder: Path, cases: int) -> list[str]:
        """Writes the suite and returns the arguments that run it."""
        head = "target:\n  model: openai:bot\njudge: openai:judge\n"
        head += f"criteria:\n  - {CRITERION}\ncases:\n"
        rows = "".join(f"  - input: {question(case)}\n" for case in range(cases))
        (folder / "suite.yaml").write_text(head + rows)
        return ["run", "suite.yaml"]

    def stored_passes(self, folder: Path) -> list[bool]:
        report = json.loads(execute(self, folder, ["show", "latest", "--json"]))
        return [row["outcome"] == "pass" for row in report["conversations"]]


class Promptfoo:
    name = "promptfoo"

    def __init__(self, program: str) -> None:
        others = [name for _, name in socket.if_nameindex() if name != "lo"]
        if others:
            raise Invalid(
                "promptfoo calls its vendor even with telemetry off, so it is only started where "
                f"loopback is the sole network interface (found {', '.join(others)}). "
                "Run this under `unshare -n`, as docs/benchmarks.md shows."
            )
        self.program = program

    def environment(self, folder: Path) -> dict[str, str]:
        return {
            "PROMPTFOO_CONFIG_DIR": str(folder / "data"),
            "PROMPTFOO_DISABLE_TELEMETRY": "1",
            "PROMPTFOO_DISABLE_UPDATE": "1",
        }

    def prepare(self, folder: Path, cases: int) -> list[str]:
        """Writes the suite and returns the arguments that run it."""
        suite = {
            "prompts": ["{{ question }}"],
            "providers": ["openai:chat:bot"],
            "defaultTest": {
                "assert": [{"type": "llm-rubric", "value": CRITERION}],
                "options": {"provider": "openai:chat:judge"},
            },
            "tests": [{"vars": {"question": question(case)}} for case in range(cases)],
        }
        (folder / "suite.json").write_text(json.dumps(suite))
        return ["eval", "--config", "suite.json", "--max-concurrency", str(CONCURRENCY)]

    def stored_passes(self, folder: Path) -> list[bool]:
        execute(self, folder, ["export", "eval", "latest", "--output", "report.json"])
        report = json.loads((folder / "report.json").read_text())
        return [row["success"] is True for row in report["results"]["results"]]


Tool = Rehearsal | Promptfoo

# Linux starts a child's peak memory at its parent's, so the parent is a bare interpreter rather
# than this script, which has read large reports.
STOPWATCH = """
import os, sys, time
start = time.monotonic()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
wall = time.monotonic() - start
with open("cost", "w") as file:
    print(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def run_job(tool: Tool, cases: int) -> Cost:
    with tempfile.TemporaryDirectory(prefix="overhead-") as name:
        folder = Path(name)
        arguments = tool.prepare(folder, cases)
        with serving() as (base_url, calls):
            execute(tool, folder, arguments, timed_against=base_url)
        cost = Cost(*map(float, (folder / "cost").read_text().split()))
        passes = tool.stored_passes(folder)

    if passes != [True] * cases:
        raise Invalid(f"{tool.name} stored {len(passes)} of {cases} results; {sum(passes)} passed.")
    expected = Counter(f"{model} {case}" for model in ("bot", "judge") for case in range(cases))
    if calls != expected:
        missing, extra = list(expected - calls), list(calls - expected)
        raise Invalid(f"{tool.name} left out the calls {missing[:5]} and added {extra[:5]}.")
    print(f"{tool.name}, {cases:,} cases: {cost.cpu_seconds:.2f} s of CPU", file=sys.stderr)
    return cost


def execute(tool: Tool, folder: Path, arguments: list[str], timed_against: str = "") -> str:
    """Runs the tool without the user's settings, keys or proxies, and returns what it printed."""
    command = [tool.program, *arguments]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **tool.environment(folder)}
    if timed_against:
        command = [sys.executable, "-I", "-S", "-c", STOPWATCH, *command]
        environment |= {"OPENAI_BASE_URL": timed_against, "OPENAI_API_KEY": "benchmark-key"}
    ran = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if ran.returncode != 0:
        tail = (ran.stdout[-1500:] + ran.stderr[-1500:]).decode(errors="replace")
        raise Invalid(f"{tool.name} {arguments[0]} exited with {ran.returncode}:\n{tail}")
    return ran.stdout.decode()


def version(tool: Tool) -> str:
    with tempfile.TemporaryDirectory(prefix="overhead-") as name:
        return f"{tool.name} {execute(tool, Path(name), ['--version']).split()[-1]}"


def median(costs: tuple[Cost, ...]) -> Cost:
    return Cost(
        statistics.median(cost.cpu_seconds for cost in costs),
        statistics.median(cost.wall_seconds for cost in costs),
        statistics.median(cost.peak_mib for cost in costs),
    )


@contextmanager
def serving() -> Iterator[tuple[str, Counter[str]]]:
    """Gives the address of a server in its own process, and a tally that is filled on leaving."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    calls: Counter[str] = Counter()
    try:
        yield f"http://127.0.0.1:{ours.recv()}/v1", calls
        ours.send("finished")
        calls.update(ours.recv())
    finally:
        process.terminate()
        process.join()


def serve(pipe: Connection) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), ChatHandler)
    Thread(target=server.serve_forever, daemon=True).start()
    pipe.send(server.server_port)
    pipe.recv()
    pipe.send(ChatHandler.calls)


class ChatHandler(BaseHTTPRequestHandler):
    """Chat Completions for the models `bot` and `judge`, over connections that are kept alive."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1
    calls: ClassVar[list[str]] = []

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        order = ORDER.search(json.dumps(request["messages"]))
        case = order[1] if order else "unknown"
        self.calls.append(f"{request['model']} {case}")
        # No two replies are alike, so no cache can spare a call to the judge.
        reply = f"Thanks for waiting. Your order R-{case} has left us and will arrive on Friday."
        kind, body = completion(request, VERDICT if request["model"] == "judge" else reply)
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        self.calls.append(f"refused with {code}")
        super().send_error(code, message, explain)

    def log_message(self, format: str, *args: object) -> None:
        """Keeps the server from printing a line for each request."""


def completion(request: dict[str, Any], text: str) -> tuple[str, str]:
    """The content type and body that answer with `text`."""
    head = {"id": "chatcmpl-1", "created": 0, "model": request["model"]}
    usage = {"prompt_tokens": 20, "completion_tokens": 20, "total_tokens": 40}
    message = {"role": "assistant", "content": text}
    if not request.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        whole = {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
        return "application/json", json.dumps(whole)
    chunks: list[dict[str, Any]] = [
        {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
        {"choices": [], "usage": usage},
    ]
    events = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return "text/event-stream", "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])


if __name__ == "__main__":
    try:
        main()
    except Invalid as error:
        sys.exit(f"error: {error}")
