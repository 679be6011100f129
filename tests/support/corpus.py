"""Where the public test files are. They are other people's, so the project holds none of them."""

import os
from pathlib import Path

from support.program import ROOT

CORPUS = Path(os.environ.get("PARQUETFS_CORPUS", ROOT.parent / "shared/corpus"))
