"""What every scenario needs: our program and the peers, run several times and checked."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import peers
from timing import BYTES, GREP, LINES, Command, CommandFailed, Sample, mounted, peak_mib, time_piped

WHOLE = "SELECT * FROM {}"


class NotWhole(Exception):
    """Some output is shorter or longer than it should be, so its time means nothing."""


@dataclass(frozen=True)
class Comparison:
    ours: Sample
    others: dict[str, Sample] = field(default_factory=dict)

    @property
    def ratio(self) -> float | None:
        """How many times as fast as the fastest of the others we are."""
        times = [other.seconds for other in self.others.values()]
        return min(times) / self.ours.seconds if times else None


def agreeing(ours: Sample, others: dict[str, Sample]) -> Comparison:
    for name, other in others.items():
        if other.count != ours.count:
            raise NotWhole(f"parquetfs gave {ours.count} lines, {name} {other.count}")
    return Comparison(ours, others)


@dataclass
class Bench:
    program: Path
    options: list[str]  # further -o options for every run
    runs: int
    peer_names: list[str]
    peer_samples: dict[object, Sample | None] = field(default_factory=dict)
    text_sizes: dict[Path, int] = field(default_factory=dict)

    def best(self, run: Callable[[], Sample]) -> Sample:
        """The shortest time and the highest memory of several runs."""
        samples = [run() for _ in range(self.runs)]
        if len({sample.count for sample in samples}) != 1:
            raise NotWhole(f"the runs differ: {samples}")
        fastest = min(samples, key=lambda sample: sample.seconds)
        return replace(fastest, peak_mib=max(sample.peak_mib for sample in samples))

    def peer(self, name: str, query: str, path: Path, reader: Command) -> Sample | None:
        try:
            return self.best(lambda: time_piped(peers.PEERS[name](query, path), reader))
        except CommandFailed as failure:
            if peers.refuses(str(failure)):
                return None
            raise

    def peers(
        self, query: str, path: Path, only: Iterable[str] = peers.PEERS, reader: Command = LINES
    ) -> dict[str, Sample]:
        samples = {}
        for name in [name for name in only if name in self.peer_names]:
            key = (name, query, path, reader)
            if key not in self.peer_samples:
                self.peer_samples[key] = self.peer(name, query, path, reader)
            if sample := self.peer_samples[key]:
                samples[name] = sample
        return samples

    def command(self, *arguments: str | Path) -> list[str | Path]:
        return [self.program, *arguments, *[f"-o{option}" for option in self.options]]

    def cat(self, path: Path, reader: Command = LINES) -> Sample:
        return self.best(lambda: time_piped(self.command("cat", path), reader))

    def rows(self, table: Path) -> int:
        # Not from metadata.json: a large one would swell us, and children inherit our peak memory.
        return int(subprocess.check_output(self.command("cat", table / "schema.txt")).split()[0])

    def first_row(self, table: Path) -> Any:
        return json.loads(
            subprocess.check_output(self.command("cat", table / "rows/1-1/table.jsonl"))
        )

    def through_mount(
        self,
        source: Path,
        read: Callable[[Path], int],
        *,
        indexed: bool = False,
        prepare: Callable[[Path], object] | None = None,
    ) -> Sample:
        """Times read(root) on fresh mounts. Their index folder is empty unless `indexed`."""

        def once() -> Sample:
            with tempfile.TemporaryDirectory() as index:
                if indexed:
                    fill = self.command("index", source, f"-oindex={index}")
                    subprocess.run(fill, check=True, capture_output=True)
                options = ",".join([f"index={index}", *self.options])
                with mounted(self.program, source, options) as (root, pid):
                    if prepare:
                        prepare(root)
                    start = time.perf_counter()
                    count = read(root)
                    return Sample(time.perf_counter() - start, count, peak_mib(pid))

        return self.best(once)

    def text_size(self, table: Path) -> int:
        """Of table.csv, once it has proved to have as many lines as a peer's conversion."""
        if table not in self.text_sizes:
            once = replace(self, runs=1)
            ours = once.cat(table)
            if ours.count <= (rows := self.rows(table)):
                raise NotWhole(f"{ours.count} lines for {rows} rows")
            agreeing(ours, once.peers(WHOLE, table, self.peer_names[:1]))
            self.text_sizes[table] = once.cat(table, BYTES).count
        return self.text_sizes[table]

    def against_conversion(self, table: Path, ours: Sample) -> Comparison:
        """Compares a pass over table.csv, which counts its bytes, with each peer's into grep."""
        if ours.count != self.text_size(table):
            raise NotWhole(f"{ours.count} bytes of {self.text_size(table)}")
        return Comparison(ours, self.peers(WHOLE, table, reader=GREP))
