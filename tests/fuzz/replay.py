"""replay.py PROGRAM runs every fuzz target on its seeds, and on the inputs that once broke it."""

import subprocess
import sys
import tempfile
from pathlib import Path

from seeds import TARGETS, write_seeds

FINDINGS = Path(__file__).parent / "findings"

with tempfile.TemporaryDirectory() as folder:
    write_seeds(Path(folder))
    for target in TARGETS:
        inputs = [*Path(folder, target).iterdir(), *FINDINGS.glob(f"{target}/*")]
        result = subprocess.run([sys.argv[1], target, *inputs], capture_output=True, check=False)
        if result.returncode != 0:
            last_input = result.stderr[max(result.stderr.rfind(f"/{target}/".encode()), 0) :]
            sys.exit(f"{target} failed on {last_input.decode(errors='replace')}")
