"""What all benchmarks share: the data folder, peers' environments, timing and tables."""

import os
import pickle
import subprocess
import sys
import tempfile
import time
import venv
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("FEATSIFT_DATA", ROOT.parent / "shared" / "data"))

_CALL = """
import importlib, pickle, sys
with open(sys.argv[1], "rb") as file:
    module, function, arguments = pickle.load(file)
result = getattr(importlib.import_module(module), function)(*arguments)
with open(sys.argv[1], "wb") as file:
    pickle.dump(result, file)
"""


def call_in(python, module, function, *arguments):
    """Call a function of `module` in a fresh interpreter; arguments and result are pickled."""
    with tempfile.TemporaryDirectory() as folder:
        parcel = Path(folder) / "call.pickle"
        parcel.write_bytes(pickle.dumps((module, function, arguments)))
        subprocess.run([python, "-c", _CALL, parcel], cwd=ROOT, stdout=sys.stderr, check=True)
        return pickle.loads(parcel.read_bytes())


@dataclass(frozen=True)
class Peer:
    """The module `benchmarks/peers/<name>.py`, run in an environment of its own in `.peers/`."""

    name: str
    requirements: tuple[str, ...]

    def install(self):
        """Create the environment if it is missing or outdated; returns its interpreter."""
        folder = ROOT / ".peers" / self.name
        python, stamp = folder / "bin" / "python", folder / "requirements.txt"
        wanted = "\n".join(self.requirements)
        if not stamp.exists() or stamp.read_text() != wanted:
            venv.create(folder, with_pip=True)
            subprocess.run([python, "-m", "pip", "install", "-q", *self.requirements], check=True)
            stamp.write_text(wanted)
        return python

    def call(self, function, *arguments):
        return call_in(self.install(), f"benchmarks.peers.{self.name}", function, *arguments)


def best_time(work, repeats=3, patience=10.0):
    """The shortest of several runs, in seconds, and the result of the last.

    Repeats stop once `patience` seconds are spent, so a slow peer runs once.
    """
    times = []
    while len(times) < repeats and sum(times) < patience:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def peak_memory():
    """The most memory this process has held, in MB (Linux)."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024 / 1e6


def print_table(header, rows):
    """Print a Markdown table, row by row as `rows` yields them."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
