"""The programs written by others that clstamp is held to, and how to read each one's verdict."""

import json
import re
import sysconfig
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

# Debian's packages install their modules for this interpreter only.
SYSTEM_PYTHON = "/usr/bin/python3"
PIGLIT = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "piglit")
PYOPENCL_TESTS = "/usr/share/doc/python-pyopencl-doc/examples/test_wrapper.py"

ENVIRONMENT = {"PYOPENCL_TEST": "portable", "OPENCV_OPENCL_DEVICE": ":CPU:"}


@dataclass(frozen=True)
class Verdict:
    word: str  # pass, skip, fail, crash or timeout
    parts: list[str]  # the result of each subtest: all must equal the bare run's


@dataclass(frozen=True)
class Program:
    suite: str
    name: str
    command: list[str]
    read_verdict: Callable[[int, str], Verdict]  # from the exit status and standard output
    # A program that quietly falls back to the host passes its own checks.
    must_launch: bool = False


def piglit_verdict(_status: int, output: str) -> Verdict:
    lines = re.findall(r"^PIGLIT: (.*)$", output, re.MULTILINE)
    results = [json.loads(line)["result"] for line in lines if line.startswith('{"result"')]
    return Verdict(results[-1] if results else "crash", lines)


def verdict_by_status(pattern: str, status: int, output: str) -> Verdict:
    """For programs that exit with 0 on success and print subtest results that match `pattern`."""
    parts = re.findall(pattern, output, re.MULTILINE)
    return Verdict("pass" if status == 0 and parts else "fail", parts)


def piglit_files(suite: str, folder: str) -> Iterator[Program]:
    root = PIGLIT / folder
    for path in sorted(root.rglob("*")):
        if path.suffix in (".cl", ".program_test"):
            command = [str(PIGLIT / "bin/cl-program-tester"), str(path)]
            yield Program(suite, str(path.relative_to(root)), command, piglit_verdict)


def piglit_binaries(suite: str, *patterns: str) -> Iterator[Program]:
    for pattern in patterns:
        for path in sorted((PIGLIT / "bin").glob(pattern)):
            if path.name != "cl-program-tester":
                yield Program(suite, path.name, [str(path)], piglit_verdict)


def libraries() -> Iterator[Program]:
    clblast = partial(verdict_by_status, r"\d+ test\(s\) \w+")
    for routine in ("xaxpy", "xdot"):
        yield Program("clblast", routine, [f"clblast_test_{routine}", "-q"], clblast, True)
    clfft = partial(verdict_by_status, r"\*PASS\*")
    yield Program("clfft", "1024", "clFFT-client -c -x 1024 -p 1".split(), clfft, True)
    pytest = [SYSTEM_PYTHON, "-B", "-m", "pytest", "-v", "-p", "no:cacheprovider", PYOPENCL_TESTS]
    results = partial(verdict_by_status, r"::(\w+.* [A-Z]{5,})")
    yield Program("pyopencl", "test_wrapper.py", pytest, results, True)
    filters = [SYSTEM_PYTHON, str(Path(__file__).with_name("opencv_filters.py"))]
    yield Program("opencv", "filters", filters, partial(verdict_by_status, r"^\w+: .*$"), True)


def all_programs() -> list[Program]:
    return [
        *libraries(),
        *piglit_binaries("piglit-api", "cl-api-*", "cl-custom-*"),
        *piglit_binaries("piglit-program", "cl-program-*"),
        *piglit_files("piglit-program", "tests/cl/program"),
        *piglit_files("piglit-generated", "generated_tests/cl"),
    ]


def describe(words: list[str]) -> str:
    """Such as "54 pass, 6 skip"."""
    return ", ".join(f"{count} {word}" for word, count in Counter(words).most_common())
