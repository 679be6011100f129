"""A source that stops answering, as NFS or rclone can. A stopped bindfs stands for it."""

import contextlib
import signal
import subprocess
import time

import pytest

from support.program import PATIENCE, is_mounted, wait_until
from support.tables import large_text, write_large

pytestmark = pytest.mark.threads
SOON = 5  # seconds; the benchmark has the real figure


@pytest.fixture
def remote(source, tmp_path):
    """source/remote, with a table in it, and a context in which it hangs."""
    (tmp_path / "real").mkdir()
    (source / "remote").mkdir()
    write_large(tmp_path / "real/t.parquet", 60)
    options = ["--no-allow-other", "-o", "direct_io,attr_timeout=0,entry_timeout=0"]
    server = subprocess.Popen(["bindfs", "-f", *options, tmp_path / "real", source / "remote"])
    wait_until(lambda: is_mounted(source / "remote"))

    @contextlib.contextmanager
    def hanging():
        server.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            server.send_signal(signal.SIGCONT)

    yield hanging
    subprocess.run(["fusermount3", "-uz", source / "remote"], check=True)
    server.terminate()
    server.wait(PATIENCE)


def start(command, folder):
    arguments = ["bash", "-c", f"exec {command.replace('@', str(folder))}"]
    return subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def stuck_callers(folder, hanging, stack):
    streaming = start("dd bs=1M iflag=direct if=@/t.parquet/table.csv", folder)
    assert streaming.stdout.read(1)
    stack.enter_context(hanging())
    drain = subprocess.Popen("cat", stdin=streaming.stdout, stdout=subprocess.DEVNULL)
    stack.callback(drain.kill)
    commands = [
        "ls @",
        "stat @/t.parquet/table.tsv",
        "cat @/_all/table.csv",
        "cat @/other.parquet/table.csv",
    ]
    callers = [streaming, *[start(command, folder) for command in commands]]
    time.sleep(0.3)
    assert [caller.poll() for caller in callers] == [None] * len(callers)
    return callers


def test_its_readers_can_be_killed_and_others_go_on(remote, mount, source):
    write_large(source / "local.parquet", 30)
    m = mount(source, cache="1M")

    with contextlib.ExitStack() as stack:
        for caller in reversed(stuck_callers(m / "remote", remote, stack)):
            caller.kill()
            caller.wait(SOON)
        assert (m / "local.parquet/table.csv").read_bytes() == large_text(30)
    assert (m / "remote/t.parquet/table.csv").read_bytes() == large_text(60)
    assert m.log() == ""


@pytest.mark.parametrize("detached", [False, True])
def test_sigterm_still_unmounts(remote, mount, source, detached):
    m = mount(source / "remote", cache="1M")
    with contextlib.ExitStack() as stack:
        callers = stuck_callers(m.path, remote, stack)
        if detached:
            subprocess.run(["fusermount3", "-uz", m.path], check=True)
        m.process.terminate()
        wait_until(lambda: not is_mounted(m.path), SOON)
        assert all(caller.wait(SOON) != 0 for caller in callers)
        time.sleep(0.5)  # past the time in which the mount may end in good order
    assert "cannot clear" not in m.log()
    m.unmount()
