"""What probes cost on Intel Gen: by Intel's compiler for each generation, and on the Gen9 model."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

from table import Table, ratio
from workers import KERNELS, Setup

DEVICES = ["bdw", "skl", "icllp", "tgllp", "dg2"]
TWIN_MODES = ["log", "profile"]
NO_PROBES = "999999"  # a line that no kernel has
# The fourth dword of the execution environment, in ocloc's dump of a binary's patch tokens.
SIMD_WIDTH = r"Token 23\s+4 Size \d+\s+Hex(?: \w+){12} (\w+)"


@dataclass(frozen=True)
class Binary:
    assembly: list[str]  # one instruction each
    simd: int

    def count(self, pattern: str) -> int:
        return sum(bool(re.search(pattern, line)) for line in self.assembly)

    def probes(self) -> int:
        return self.count(r"tm0\.0<2;1,0>")

    def probe_instructions(self) -> int:
        """Those that test a stamp, look at the lanes or read the clock, less the prolog's probe."""
        each = r"cmp \(2\|M0\)|\(W&f.*tm0\.0| ce<"
        return round(self.count(each) * self.probes() / (self.probes() + 1))

    def record_registers(self) -> int:
        """The record is what the epilog stores."""
        text = "\n".join(self.assembly)
        owords = re.findall(r"a64 \w+ oword block write x(\d+)", text)
        dwords = re.findall(r"store\.ugm\.d32x(\d+)t", text)
        return (16 * sum(map(int, owords)) + 4 * sum(map(int, dwords))) // 32


def quietly(*command: str | Path) -> None:
    subprocess.run(command, check=True, capture_output=True)


def compile_for(device: str, *source: str | Path) -> Binary:
    with tempfile.TemporaryDirectory(prefix="clstamp-bench-") as name:
        folder = Path(name)
        quietly("ocloc", "compile", *source, "-device", device, "-output", folder / "binary",
                "-output_no_suffix")
        quietly("ocloc", "disasm", "-file", folder / "binary", "-device", device, "-dump", folder)
        lines = next(folder.glob("*_KernelHeap.asm")).read_text().splitlines()
        [simd] = re.findall(SIMD_WIDTH, (folder / "PTM.txt").read_text())
    return Binary([line for line in lines if not line.endswith(":")], int(simd, 16))


def compile_twin(setup: Setup, kernel: Path, device: str, *options: str) -> Binary:
    with tempfile.NamedTemporaryFile(suffix=".spv") as module:
        quietly(setup.build / "bin/clstamp-cc", kernel, "--target", device, "-o", module.name,
                *options)
        return compile_for(device, "-spirv_input", "-file", module.name)


def chosen_kernels(setup: Setup) -> list[Path]:
    return [path for path in sorted(KERNELS.glob("*.cl")) if setup.selects(f"{path.stem}/small")]


def generation_row(setup: Setup, device: str) -> list[str]:
    kernels = chosen_kernels(setup)
    originals = [compile_for(device, "-file", kernel) for kernel in kernels]
    logs, profiles = ([compile_twin(setup, kernel, device, "--mode", mode) for kernel in kernels]
                      for mode in TWIN_MODES)
    frames = [compile_twin(setup, kernel, device, "--at", NO_PROBES) for kernel in kernels]
    registers = [twin.record_registers() for twin in logs]
    per_probe = sum(twin.probe_instructions() for twin in logs) / sum(t.probes() for t in logs)
    fixed = median(len(frame.assembly) - len(original.assembly)
                   for frame, original in zip(frames, originals))
    kept = [sum(twin.simd >= original.simd for twin, original in zip(twins, originals))
            for twins in (logs, profiles)]
    return [f"{per_probe:.1f}", f"{fixed:.0f}", f"{median(registers):.0f}", str(max(registers)),
            *(f"{count} of {len(kernels)}" for count in kept)]


def executed(setup: Setup, kernel: Path, mode: str | None) -> int:
    """Instructions of a second launch: the first times many more of its work-groups."""
    with tempfile.TemporaryDirectory(prefix="clstamp-bench-") as name:
        record, trace = Path(name, "record"), Path(name, "trace")
        clstamp = setup.build / "bin/clstamp"
        wrapper = [str(clstamp), "run", "--mode", mode, "-o", str(trace), "--"] if mode else []
        quietly(setup.build / "utests/on-gen", "--record", record, *wrapper,
                setup.host("run_kernel"), kernel, "small", "2")
        if mode:
            answer = subprocess.check_output([clstamp, "report", trace, "--json"])
            [report] = json.loads(answer)["kernels"]
            if report["instrumented_launches"] != 2:
                raise RuntimeError(f"{kernel}: {report['skip_reason']}")
        second = record.read_text().split("launch")[2]
    return sum(map(int, re.findall(r"instructions (\d+)", second)))


def generations(setup: Setup) -> None:
    table = Table("Gen twins, from the disassembly. Probes, the fixed part and registers are of log "
                  "mode; the fixed part and the first registers are medians.",
                  ["Device", "Instructions a probe", "Fixed part", "Registers", "At most",
                   *(f"SIMD kept, {mode}" for mode in TWIN_MODES)], first_width=6)
    for device in DEVICES:
        table.row(device, *generation_row(setup, device))


def on_model(setup: Setup) -> None:
    table = Table("Instructions executed on the Gen9 model, twin over original. These are no times.",
                  ["Kernel", "Original", *TWIN_MODES])
    rows = []
    for kernel in chosen_kernels(setup):
        if "image[" in kernel.read_text():  # the model has no sampler
            continue
        original = executed(setup, kernel, None)
        rows.append([executed(setup, kernel, mode) / original for mode in TWIN_MODES])
        table.row(kernel.stem, str(original), *map(ratio, rows[-1]))
    if rows:
        table.row("geometric mean", "", *(ratio(geometric_mean(column)) for column in zip(*rows)))
