"""Running one program, bare or under clstamp, and remembering how it went."""

import json
import os
import signal
import subprocess
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

from catalog import ENVIRONMENT, Program

BARE = "bare"
TIME_LIMIT_S = 3600


@dataclass
class Run:
    program: str  # suite/name
    mode: str
    caches: str  # cold or warm: clstamp's and the program's own; the driver's is always kept
    word: str
    parts: list[str]
    status: int
    cpu_seconds: float
    launches: int = 0
    instrumented: int = 0
    unrecorded: int = 0
    skip_reasons: list[str] = field(default_factory=list)


def full_name(program: Program) -> str:
    return f"{program.suite}/{program.name}"


def children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def execute(command: list[str], environment: dict[str, str], log: Path) -> tuple[int | None, str]:
    """The exit status as a shell gives it (None after the time limit) and the standard output."""
    output = log.with_name(log.name + ".out")
    with output.open("wb") as out, log.with_name(log.name + ".err").open("wb") as err:
        child = subprocess.Popen(command, env=environment, cwd=environment["XDG_CACHE_HOME"],
                                 stdin=subprocess.DEVNULL, stdout=out, stderr=err,
                                 process_group=0)
    try:
        status = child.wait(TIME_LIMIT_S)
    except subprocess.TimeoutExpired:
        return None, ""
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
    return 128 - status if status < 0 else status, output.read_text(errors="replace")


def count_launches(run: Run, clstamp: Path, trace: Path) -> None:
    answer = subprocess.run([clstamp, "report", trace, "--json"], capture_output=True, check=False)
    if not answer.stdout.startswith(b"{"):  # a program that enqueues nothing leaves no trace
        return
    report = json.loads(answer.stdout)
    run.unrecorded = report["commands"]["enqueued"] - report["commands"]["recorded"]
    for kernel in report["kernels"]:
        run.launches += kernel["launches"]
        run.instrumented += kernel["instrumented_launches"]
        if kernel["skip_reason"] and kernel["skip_reason"] not in run.skip_reasons:
            run.skip_reasons.append(kernel["skip_reason"])


class Runner:
    """Keeps, under `folder`, the runs so far, the programs' output and the driver's cache."""

    def __init__(self, clstamp: Path, folder: Path) -> None:
        self.clstamp = clstamp
        self.folder = folder
        self.journal = folder / "runs.jsonl"
        (folder / "logs").mkdir(parents=True, exist_ok=True)
        self.journal.touch()
        runs = [Run(**json.loads(line)) for line in self.journal.read_text().splitlines()]
        self.latest = {(run.program, run.mode, run.caches): run for run in runs}

    def recall(self, program: Program, mode: str, states: list[str]) -> list[Run] | None:
        keys = [(full_name(program), mode, caches) for caches in states]
        return [self.latest[key] for key in keys] if all(k in self.latest for k in keys) else None

    def log_of(self, program: str, mode: str, caches: str) -> Path:
        return self.folder / "logs" / f"{program.replace('/', '_')}.{mode}.{caches}"

    def run(self, program: Program, mode: str, states: list[str]) -> list[Run]:
        """Runs `program` once for each of `states`, starting from empty caches."""
        with tempfile.TemporaryDirectory(prefix="clstamp-programs-") as scratch:
            runs = [self.run_once(program, mode, caches, Path(scratch)) for caches in states]
        with self.journal.open("a") as journal:
            journal.writelines(json.dumps(asdict(run)) + "\n" for run in runs)
        return runs

    def run_once(self, program: Program, mode: str, caches: str, scratch: Path) -> Run:
        environment = os.environ | ENVIRONMENT | {
            "XDG_CACHE_HOME": str(scratch), "POCL_CACHE_DIR": str(self.folder / "pocl")}
        trace = scratch / f"trace-{caches}"
        wrapper = [str(self.clstamp), "run", "--mode", mode, "-q", "-o", str(trace), "--"]
        command = program.command if mode == BARE else wrapper + program.command
        name = full_name(program)
        before = children_cpu_seconds()
        status, output = execute(command, environment, self.log_of(name, mode, caches))
        spent = round(children_cpu_seconds() - before, 2)
        if status is None:
            return Run(name, mode, caches, "timeout", [], 0, spent)
        verdict = program.read_verdict(status, output)
        run = Run(name, mode, caches, verdict.word, verdict.parts, status, spent)
        if mode != BARE:
            count_launches(run, self.clstamp, trace)
        return run
