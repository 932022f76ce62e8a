"""Runs programs written by others bare and under clstamp, and compares their verdicts."""

import argparse
import random
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from catalog import Program, all_programs, describe
from runs import BARE, Run, Runner, full_name

MODES = ["events", "log", "profile"]
LEAST_INSTRUMENTED = 0.99

Outcome = tuple[Program, Run, list[Run]]  # the bare run, then those under clstamp


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev programs", description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", metavar="GLOB", help="programs to run, such as 'clblast/*'")
    add("--mode", action="append", choices=[BARE, *MODES], help="may be repeated; default: all")
    add("--sample", type=int, metavar="N", help="run at most N programs of each suite")
    add("--seed", type=int, default=1, help="chooses the sample")
    add("--cold", action="store_true", help="leave out the second run, with warm caches")
    add("--resume", action="store_true", help="keep earlier runs that were right")
    add("--list", action="store_true", help="only name the programs")
    add("-j", "--jobs", type=int, default=1)
    add("--clstamp", type=Path, default=Path("build/bin/clstamp"), metavar="FILE")
    add("--results", type=Path, default=Path("build/programs"), metavar="DIR",
        help="where runs, output and the driver's cache are kept; bare runs are always reused")
    return parser.parse_args()


def choose(options: argparse.Namespace) -> list[Program]:
    suites = defaultdict(list)
    for program in all_programs():
        if any(fnmatch(full_name(program), glob) for glob in options.patterns or ["*"]):
            suites[program.suite].append(program)
    # Shuffled, so that a pass cut short is a fair sample, and a larger sample holds a smaller.
    for programs in suites.values():
        random.Random(options.seed).shuffle(programs)
    return [program for programs in suites.values() for program in programs[: options.sample]]


def fault(program: Program, bare: Run, run: Run) -> str | None:
    """How `run` falls short of the bare run, if it does."""
    if (run.word, run.status) != (bare.word, bare.status):
        return f"{run.word} with status {run.status}, but {bare.word} with {bare.status} bare"
    if run.parts != bare.parts:
        return f"subtests differ: {sorted(set(run.parts) ^ set(bare.parts))[:4]}"
    if program.must_launch and not run.launches:
        return "no launch was recorded"
    # Some API tests exit while their commands are still on the way.
    if run.unrecorded and program.suite != "piglit-api":
        return f"{run.unrecorded} commands were not recorded"
    return None


def left_plain(run: Run) -> int:
    return 0 if run.mode == "events" else run.launches - run.instrumented


def try_program(options: argparse.Namespace, runner: Runner, program: Program) -> Outcome:
    [bare] = runner.recall(program, BARE, ["cold"]) or runner.run(program, BARE, ["cold"])
    states = ["cold"] if options.cold else ["cold", "warm"]
    all_runs = []
    for mode in [mode for mode in MODES if mode in (options.mode or MODES)]:
        runs = runner.recall(program, mode, states) if options.resume else None
        if not runs or any(fault(program, bare, run) or left_plain(run) for run in runs):
            runs = runner.run(program, mode, states)
        all_runs += runs
    return program, bare, all_runs


def print_shortfalls(runner: Runner, outcome: Outcome) -> None:
    program, bare, runs = outcome
    for run in runs:
        where = f"{run.program}, {run.mode}, {run.caches}"
        if problem := fault(program, bare, run):
            log = runner.log_of(run.program, run.mode, run.caches)
            print(f"WRONG {where}: {problem}; see {log}.err", file=sys.stderr)
        if left_plain(run):
            print(f"plain {where}: {left_plain(run)} of {run.launches} launches: "
                  + "; ".join(run.skip_reasons), file=sys.stderr)


def table_cell(mode: str, outcomes: list[Outcome]) -> str:
    same = sum(not any(fault(program, bare, run) for run in runs if run.mode == mode)
               for program, bare, runs in outcomes)
    runs = [run for _, _, runs in outcomes for run in runs if run.mode == mode]
    launches = sum(run.launches for run in runs)
    if mode == "events":
        return f"{same} same; {launches:,} launches"
    return f"{same} same; {sum(run.instrumented for run in runs):,} of {launches:,} instrumented"


def print_table(outcomes: list[Outcome]) -> None:
    modes = list(dict.fromkeys(run.mode for run in outcomes[0][2]))
    rows = [["Suite", "Bare", *modes], ["---"] * (2 + len(modes))]
    for suite in dict.fromkeys(program.suite for program, _, _ in outcomes):
        members = [outcome for outcome in outcomes if outcome[0].suite == suite]
        rows.append([suite, describe([bare.word for _, bare, _ in members]),
                     *(table_cell(mode, members) for mode in modes)])
    for row in rows:
        print("| " + " | ".join(row) + " |")


def is_acceptable(outcomes: list[Outcome]) -> bool:
    twins = [run for _, _, runs in outcomes for run in runs if run.mode != "events"]
    enough = LEAST_INSTRUMENTED * sum(run.launches for run in twins)
    return sum(run.instrumented for run in twins) >= enough and not any(
        fault(program, bare, run) for program, bare, runs in outcomes for run in runs)


def main() -> int:
    options = parse_arguments()
    programs = choose(options)
    if not programs:
        sys.exit("no program matches; --list names them all")
    if options.list:
        print("\n".join(sorted(map(full_name, programs))))
        return 0
    runner = Runner(options.clstamp.resolve(), options.results.resolve())
    outcomes = []
    # Processes rather than threads, so that each can tell what its own children cost.
    with ProcessPoolExecutor(options.jobs) as pool:
        for outcome in pool.map(partial(try_program, options, runner), programs):
            print_shortfalls(runner, outcome)
            outcomes.append(outcome)
    print_table(outcomes)
    return 0 if is_acceptable(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
