"""Timing commands and mounts."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

KIB_PER_MIB = 1024
LINES = ("wc", "-l")
BYTES = ("wc", "-c")
GREP = ("grep", "-c", "no such text")


class CommandFailed(Exception):
    pass


@dataclass(frozen=True)
class Sample:
    seconds: float
    count: int  # the lines that came out, unless a scenario counts something else
    peak_mib: float = 0


def time_piped(command: Command, consumer: Command = LINES) -> Sample:
    """Times `command | consumer`. The command may print its own `seconds=N` to standard error."""
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors)
        count = int(subprocess.run(consumer, stdin=process.stdout, stdout=subprocess.PIPE).stdout)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        errors.seek(0)
        message = errors.read().decode(errors="replace")
    if status != 0:
        raise CommandFailed(f"{command[0]}: {message.strip()}")
    own = re.search(r"^seconds=(\S+)$", message, re.MULTILINE)
    return Sample(float(own[1]) if own else seconds, count, usage.ru_maxrss / KIB_PER_MIB)


def count_lines(path: Path) -> int:
    return int(subprocess.check_output(["wc", "-l", path]).split()[0])


def grep(path: Path) -> int:
    result = subprocess.run([*GREP, path], capture_output=True)
    if result.stderr:
        raise CommandFailed(result.stderr.decode(errors="replace"))
    return int(result.stdout)


def peak_mib(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    fields = dict(line.split(":", 1) for line in status.splitlines())
    return int(fields["VmHWM"].split()[0]) / KIB_PER_MIB


@contextmanager
def mounted(program: Path, source: Path, options: str) -> Iterator[tuple[Path, int]]:
    """Yields the root of a fresh mount, and the id of its process."""
    root = Path(tempfile.mkdtemp(prefix="parquetfs-bench-"))
    server = subprocess.Popen([program, source, root, "-f", "-o", options])
    try:
        while not root.is_mount():
            if server.poll() is not None:
                raise CommandFailed(f"cannot mount {source}")
            time.sleep(0.002)
        yield root, server.pid
    finally:
        server.terminate()
        server.wait()
        root.rmdir()
