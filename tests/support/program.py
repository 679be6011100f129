"""Running the program under test: its commands, and real mounts."""

import json
import os
import re
import subprocess
import threading
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PARQUETFS = Path(os.environ.get("PARQUETFS", ROOT / "build/parquetfs")).resolve()
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|FATAL|SUMMARY): \w+Sanitizer|: runtime error: ")
# A request that arrives as the session ends is left in libfuse's own memory at exit.
LIBFUSE_LEAK = re.compile(
    r"ERROR: LeakSanitizer: detected memory leaks\n\n"
    r"(Direct leak .*\n +#0 .*calloc.*\n +#1 .*libfuse3\.so.*\n\n)+SUMMARY: .*"
)
PATIENCE = 120  # seconds, after which anything counts as hung


def unavailable(reason):
    """Skips a test that this machine cannot run, except in CI, where every test must run."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)


def wait_until(condition, seconds=PATIENCE):
    """Returns the first true result of condition(); fails if there is none in time."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.005)
    return result


def option_arguments(options):
    """{"cache": "1M", "noindex": True} is -o cache=1M -o noindex."""
    texts = [name if value is True else f"{name}={value}" for name, value in options.items()]
    return [argument for text in texts for argument in ("-o", text)]


def assert_same(found, expected):
    """Compares two texts that may be long, and shows the first line that differs."""
    __tracebackhide__ = True
    if found == expected:
        return
    for number, (ours, right) in enumerate(zip(found.split(b"\n"), expected.split(b"\n")), 1):
        if ours != right:
            at = max(len(os.path.commonprefix([ours, right])) - 80, 0)
            shown = f"found    {ours[at : at + 240]!r}\nexpected {right[at : at + 240]!r}"
            pytest.fail(f"line {number}, from byte {at}:\n{shown}")
    pytest.fail(f"found {len(found)} bytes, expected {len(expected)}")


def is_mounted(path):
    """Asks the kernel, not the mount, so it neither waits on it nor counts as an access."""
    escaped = re.sub(r"[ \t\n\\]", lambda match: f"\\{ord(match[0]):03o}", str(path))
    return os.fsencode(f" {escaped} ") in Path("/proc/self/mounts").read_bytes()


def is_sanitized():
    return re.search(rb"__[at]san_init", PARQUETFS.read_bytes()) is not None


def require_fuse():
    if not os.access("/dev/fuse", os.R_OK | os.W_OK):
        unavailable("this user cannot open /dev/fuse")


class Program:
    """parquetfs, with a cache folder of its own. Keyword arguments become -o options."""

    def __init__(self, cache_home):
        self.cache_home = cache_home
        self.environment = os.environ | {"XDG_CACHE_HOME": str(cache_home)}

    def command(self, *arguments, **options):
        return [str(PARQUETFS), *map(str, arguments), *option_arguments(options)]

    def run(self, *arguments, cwd=None, **options):
        """Returns the CompletedProcess: stdout as bytes, stderr as str. A crash fails the test."""
        command = self.command(*arguments, **options)
        result = subprocess.run(
            command, env=self.environment, cwd=cwd, capture_output=True, timeout=PATIENCE
        )
        result.stderr = result.stderr.decode(errors="backslashreplace")
        assert result.returncode >= 0 and not SANITIZER_REPORT.search(result.stderr), result.stderr
        return result

    def cat(self, *paths, **options):
        result = self.run("cat", *paths, **options)
        assert (result.returncode, result.stderr) == (0, ""), result.stderr
        return result.stdout

    def cat_error(self, *paths, **options):
        result = self.run("cat", *paths, **options)
        assert result.returncode != 0, "it did not fail"
        return result.stderr


class Mount:
    """A mount served by a foreground process. `mount / "a/b"` is a path inside it."""

    def __init__(self, command, environment, path, log_path):
        self.path, self.log_path, self.ended = path, log_path, False
        environment = environment | {"LSAN_OPTIONS": "exitcode=0"}  # unmount() reads the report
        with log_path.open("wb") as log:
            self.process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        # A test that is blocked in a hung mount gets an error once the server is gone.
        self.watchdog = threading.Timer(2 * PATIENCE, self.process.kill)
        self.watchdog.daemon = True
        self.watchdog.start()
        wait_until(lambda: is_mounted(path) or self.process.poll() is not None)
        assert self.process.poll() is None, f"cannot mount: {self.log()}"

    def __truediv__(self, relative):
        return self.path / relative

    def status(self):
        return json.loads((self / ".parquetfs/status.json").read_bytes())

    def log(self):
        return self.log_path.read_text(errors="backslashreplace")

    def unmount(self, exit_status=0):
        """Ends the mount, if it still runs, and checks how its process ended."""
        if self.ended:
            return
        self.ended = True
        if is_mounted(self.path):
            subprocess.run(["fusermount3", "-uzq", self.path], check=False)
        try:
            self.process.wait(PATIENCE / 4)
        except subprocess.TimeoutExpired:
            self.process.kill()
            pytest.fail(f"the mount did not end; is a file in it still open?\n{self.log()}")
        finally:
            self.watchdog.cancel()
        assert not SANITIZER_REPORT.search(LIBFUSE_LEAK.sub("", self.log())), self.log()
        assert self.process.returncode == exit_status, self.log()
