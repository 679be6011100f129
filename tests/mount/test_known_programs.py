"""The programs of fs/programs.c do not wait for a size, and do just as they do on a plain file."""

import itertools
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support.mounts import write_endless
from support.program import PATIENCE, ROOT, assert_same, unavailable
from support.schema import STRING, Table
from support.writer import write

# Rows of 64 bytes, after one that is shorter and two that are longer by one.
LINES = [
    f"{n % 7},{n:05},x".ljust([62, 64, 64, 63][min(n, 3)], "abc"[n % 3]) for n in range(20_000)
]
PAGE, REQUEST = 4096 // 64, 128 * 1024 // 64
EDGES = [1, PAGE, 4 * PAGE, REQUEST, 3 * REQUEST]
# The first row and the number of rows: so many bytes less one, exactly, and plus one.
SHAPES = [(len(LINES), 0), (0, len(LINES))]
SHAPES += [(first, rows) for rows in EDGES for first in (2, 3)]
SHAPES += [(0, 1), (0, 2), (0, 3), *[(2, rows - 1) for rows in EDGES[1:]]]

# What follows the option, which is put at the {}.
COMMANDS = {
    "bash": "-c 'test -f c.txt && test -s c.txt; echo $? \"$(<c.txt)\"; wc -c <c.txt'",
    "cat": "{} c.txt",
    "cut": "{} -f2 c.txt",
    "dash": "-c 'test -f c.txt && test -s c.txt; echo $?; wc -c <c.txt'",
    "find": "c.txt {}",
    "gawk": "{} '{{ n += length($0) }} END {{ print n, NR, $0 }}' c.txt",
    "grep": "{} 9,x c.txt",
    "head": "{} c.txt",
    "ls": "{} c.txt",
    "mawk": "{} '{{ n += length($0) }} END {{ print n, NR, $0 }}' c.txt",
    "paste": "{} c.txt c.txt",
    "rg": "{} 9,x c.txt",
    "sed": "{} '$p' c.txt",
    "sort": "{} c.txt",
    "tree": "{} .",
    "uniq": "{} c.txt",
    "wc": "{} c.txt",
}

# An option that is not here takes 3, if it takes anything.
WRITTEN = {
    "cut": {"-b": "-b3 c.txt #", "-c": "-c3 c.txt #", "--bytes": "--bytes=3 c.txt #"}
    | {"--characters": "--characters=3 c.txt #", "-f": "-f3 c.txt #"}
    | {"--fields": "--fields=3 c.txt #"},
    "find": {"-H": "", "-L": "", "-P": "", "-a": "-print -a -print", "-and": "-print -and -print"}
    | {"-o": "-prune -o -print", "-or": "-prune -or -print", "-not": "-not -type d"}
    | {"-exec": "-exec wc '{}' +", "-type": "-type f", "-xtype": "-xtype f", "-user": "-user 0"}
    | {"-newer": "-newer /", "-mtime": "-mtime -3", "-mmin": "-mmin -99", "-perm": "-perm -4"},
    "gawk": {o: f"{o} n=1" for o in ("-v", "--assign")}
    | {o: f"{o} <(echo 'END {{ print NR }}') c.txt #" for o in ("-E", "-f", "--file")}
    | {o: f"{o} 'END {{ print NR }}' c.txt #" for o in ("-e", "--source")},
    "grep": {o: f"{o} 9,x c.txt #" for o in ("-e", "--regexp")}
    | {o: f"{o} c.txt -Fxc c.txt #" for o in ("-f", "--file")}
    | {"--binary-files": "--binary-files=binary"},
    "ls": {"-i": "-i c.txt | wc -l #", "--inode": "--inode c.txt | wc -l #"}
    | {"--hyperlink": "--hyperlink c.txt | wc -l #", "--quoting-style": "--quoting-style=c"}
    | {"--indicator-style": "--indicator-style=classify"},
    "mawk": {"-v": "-v n=1", "-f": "-f <(echo 'END { print NR }') c.txt #"},
    "rg": {o: f"{o} 9,x c.txt #" for o in ("-e", "--regexp")}
    | {o: f"{o} <(echo 9,x) c.txt #" for o in ("-f", "--file")}
    | {"-t": "-t txt", "-T": "-T c", "--color": "--color=always"},
    "sed": {o: f"{o} '$p' c.txt #" for o in ("-e", "--expression")}
    | {o: f"{o} <(echo 3d) c.txt #" for o in ("-f", "--file")},
    "sort": {"-o": "-o /dev/stdout", "-T": "-T /tmp"},
}
WORDS_WITH_A_VALUE = re.compile(
    r"-(i?name|.*path|regex|.*depth)|--(.*context|bytes|lines|delimiters?|output-delimiter|key|"
    r"field-separator|exclude.*|include|max-count|max-columns|hide|ignore|width|glob|replace|"
    r"buffer-size|parallel)"
)

# Documented uses of the size, and of seeks.
USES_OF_THE_SIZE = [
    'cat c.txt > "$OUT"; cat "$OUT"',
    "find c.txt -empty",
    "find c.txt -printf %s",
    "find c.txt -size +1",
    'gawk \'@load "filefuncs"; BEGIN { stat("c.txt", s); print s["size"] }\'',
    'gawk \'@load "readfile"; BEGIN { PROCINFO["readfile"] } { print length() }\' c.txt',
    "gawk -v 'RS=x[ab]+' 'END { print NR }' c.txt",
    "gawk --lint 'END { print NR }' c.txt 2>&1",
    "AWKBUFSIZE=exact gawk 'END { print NR }' c.txt",
    "grep -Tnb 9,x c.txt",
    "grep --initial-tab -n 9,x c.txt",
    "grep -m2 9,x < c.txt",
    "head -c -100 c.txt",
    "head -n -1 c.txt",
    "head --lines=-300 c.txt",
    "ls -l c.txt | cut -d' ' -f5",
    "ls --format=long c.txt | cut -d' ' -f5",
    "ls -Fo c.txt | cut -d' ' -f4",
    "rg --max-filesize 5K -c 9,x",
    "rg -U -c 'a\\n3' c.txt",
    "RIPGREP_CONFIG_PATH=<(echo -U) rg -c 'a\\n3' c.txt",
    "sed '2r c.txt' c.txt",
    "sort c.txt c.txt",
    "tree -si --noreport . | tail -n +2",
    "uniq c.txt /dev/stdout",
    "wc c.txt c.txt",
    "wc -l c.txt c.txt",
]


def read_table_of_programs():
    """{name: its options}, from the C source, so that none can be added and go untested."""
    source = (ROOT / "fs/programs.c").read_text().partition("programs[] = {")[2].partition("};")[0]
    source = re.sub(r'"\s+"', "", source.replace('DIGITS "', '"0123456789'))
    source = re.sub(r"\{\{.*?\}\}", "", source.replace("DIGITS", '"0123456789"'), flags=re.S)
    programs = {}
    for entry in re.findall(r'\{"[^}]*\}', source):
        name, *lists = re.findall(r'"([^"]*)"', entry)
        letters, words = lists or ("", "")
        programs[name] = ["-" + letter for letter in re.findall(r"[^:]:?", letters)] + words.split()
    return programs


PROGRAMS = read_table_of_programs()


def written(name, option):
    takes_value = option.endswith(":") or WORDS_WITH_A_VALUE.fullmatch(option)
    option = option.rstrip(":")
    if name == "find" and option[1].isdigit():
        return f"-mmin {option}"
    return WRITTEN.get(name, {}).get(option, f"{option} 3" if takes_value else option)


@pytest.fixture
def compare(source, mount, tmp_path):
    """compare(command, shape) runs it beside a view that nobody has touched, and a plain file."""
    write(source / "t.parquet", Table(("c", STRING, LINES)), page_rows=1000)
    m, numbers = mount(source, list="txt"), itertools.count(len(LINES))

    def run(command, folder):
        environment = os.environ | {"OUT": str(tmp_path / "out"), "LC_ALL": "C"}
        result = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE,
        )
        return result.returncode, result.stdout, result.stderr

    def check(command, shape, *, may_fail=False):
        first, rows = shape
        plain = tmp_path / f"{first}-{rows}"
        if not plain.exists():
            plain.mkdir()
            (plain / "c.txt").write_text("".join(f"{it}\n" for it in LINES[first : first + rows]))
        steps = f"rows/1-{next(numbers)}/rows/{first + 1}-{first + max(rows, 1)}"
        expected, found = run(command, plain), run(command, m / f"t.parquet/{steps}/columns")
        assert may_fail or expected[0] in (0, 1), (command, expected[2])
        assert (found[0], found[2]) == (expected[0], expected[2]), (command, shape)
        assert found[1] == expected[1], (command, shape)

    return check


def test_the_shapes_meet_each_boundary():
    sizes = {sum(len(it) + 1 for it in LINES[first : first + rows]) for first, rows in SHAPES}
    assert {0, 63, 4096, 4097, 16_384, 131_072, 131_073} <= sizes


@pytest.mark.parametrize("name", PROGRAMS)
def test_each_size_and_each_listed_option(compare, name):
    for shape in SHAPES:
        compare(f"{name} {COMMANDS[name].format('')}", shape)
    for option, shape in zip(PROGRAMS[name], itertools.cycle([(2, REQUEST), (3, 3 * REQUEST)])):
        compare(f"{name} {COMMANDS[name].format(written(name, option))}", shape)


@pytest.mark.parametrize("command", USES_OF_THE_SIZE)
def test_each_use_of_the_size(compare, command):
    for shape in [SHAPES[0], (0, 1), (3, PAGE), (2, 3 * REQUEST)]:
        compare(command, shape, may_fail=True)


@pytest.mark.parametrize(
    "name", ["cat", "cut", "find", "grep", "head", "ls", "paste", "sed", "sort", "uniq", "wc"]
)
def test_busybox_under_the_same_name(compare, tmp_path, name):
    program = shutil.copy(shutil.which("busybox") or unavailable("no busybox"), tmp_path / name)
    if name.encode() not in subprocess.check_output(["busybox", "--list"]).split():
        program = tmp_path / "nothing"
    for shape in SHAPES:
        compare(f"{program} {COMMANDS[name].format('')} | cat", shape, may_fail=True)
    uses = [use for use in USES_OF_THE_SIZE if use.startswith(name)]
    options = [f"{name} {COMMANDS[name].format(written(name, it))}" for it in PROGRAMS[name]]
    for command in uses + [it for it in options if " --" not in it]:
        compare(f"{program.parent}/{command}", (2, REQUEST), may_fail=True)


@pytest.mark.threads
@pytest.mark.parametrize("command", ["cat", "grep ,", "sed s/^//", "gawk 1", "cut -b1-", "rg ,"])
def test_another_process_learns_the_size_midway(source, mount, command):
    write(source / "t.parquet", Table(("c", STRING, LINES)), page_rows=1000)
    m, text = mount(source), "".join(f"{line}\n" for line in LINES).encode()
    for number, through_its_descriptor in enumerate([False, True], len(LINES)):
        path = m / f"t.parquet/rows/1-{number}/table.txt"
        with subprocess.Popen([*shlex.split(command), path], stdout=subprocess.PIPE) as process:
            start = process.stdout.read(1)  # it now waits on a full pipe
            links = Path(f"/proc/{process.pid}/fd").iterdir()
            (link,) = [it for it in links if "table.txt" in os.readlink(it)]
            assert (link if through_its_descriptor else path).stat().st_size == len(text)
            assert_same(start + process.stdout.read(), text)
        assert process.returncode == 0
        assert_same(path.read_bytes(), text)


AT_ONCE = [
    "ls --color=always . columns/ sheets/",
    "ls -F . columns/ sheets/",
    "compgen -f ta && test -f table.csv && test -s table.csv",
    "dash -c 'test -s table.txt && echo yes'",
    "find . -mtime -999 -type f",
    "tree -F",
    "cat table.csv | head",
    "grep -m1 1 table.csv",
    "rg -m1 1 table.csv",
    "gawk 'NR == 3 { print; exit }' table.csv",
    "mawk 'NR == 3 { print; exit }' table.csv",
    "sed 3q table.csv",
    "cut -c2 table.csv | head",
    "head -n 3 table.csv",
    "paste table.csv table.txt | head",
    "uniq -w0 -D table.csv | head",
]


@pytest.mark.parametrize("options", [{}, {"allow_other": True}], ids=["private", "shared"])
@pytest.mark.parametrize("table", ["t.parquet", "_all"])
def test_none_waits_for_gigabytes_of_text(source, mount, options, table):
    if options and os.geteuid() != 0:
        unavailable("allow_other needs root")
    write_endless(source / "t.parquet", groups=1)
    os.link(source / "t.parquet", source / "u.parquet")
    m = mount(source, **options)
    for command in AT_ONCE:
        assert subprocess.check_output(["bash", "-c", command], cwd=m / table, timeout=PATIENCE)
    assert m.status()["bytes_read"] < 200_000
    assert not list(Path(m.log_path.parent).glob("cache/parquetfs/*/*"))  # nothing was sized


def test_size_first_makes_every_program_wait(source, mount):
    write_endless(source / "t.parquet")
    m = mount(source, size_first=True)
    with pytest.raises(subprocess.TimeoutExpired):
        subprocess.run(["head", m / "t.parquet/table.csv"], timeout=0.3)
