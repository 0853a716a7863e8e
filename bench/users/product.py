"""Drives the command line for the benchmarks of simulated users."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PERSONAS = ["cooperative", "terse", "impatient", "info_withholding"]

Row = dict[str, Any]


@dataclass(frozen=True)
class Product:
    rehearsal: Path
    model: str
    home: Path

    def call(self, *arguments: str) -> Row:
        words = [str(self.rehearsal), *arguments, "--json"]
        variables = os.environ | {"REHEARSAL_HOME": str(self.home)}
        ran = subprocess.run(words, env=variables, capture_output=True, text=True, check=False)
        # 3 means that some conversations broke, which the benchmarks count.
        if ran.returncode not in (0, 1, 3) or not ran.stdout:
            sys.exit(f"{arguments[0]} ended with {ran.returncode}:\n{ran.stderr[-2000:]}")
        return json.loads(ran.stdout)

    def run(self, suite: Row) -> list[Row]:
        file = self.home / "suite.yaml"
        file.write_text(json.dumps({"version": 1, "seed": 1} | suite, indent=1, ensure_ascii=False))
        return self.call("run", str(file), "--no-cache", "--concurrency", "16")["conversations"]

    def learn_typing(self, dialogues: list[Row]) -> Row:
        file = self.home / "logs.jsonl"
        file.write_text("".join(json.dumps(row) + "\n" for row in dialogues))
        self.call("import", str(file))
        return self.call("learn", "latest", "--style-only")["typing"]

    @staticmethod
    def bot(kind: str) -> Row:
        return {"command": [sys.executable, "-S", str(Path(__file__).resolve().with_name("bot.py")), kind]}
