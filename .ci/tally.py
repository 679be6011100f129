"""tally.py RESULTS [FAILED_STAGE...]: one line for all the JUnit files of a run, and its status."""

import sys
from pathlib import Path
from xml.etree import ElementTree


def main(results: Path, failed_stages: list[str]) -> int:
    passed, failures = 0, dict.fromkeys(failed_stages, 0)
    for path in results.glob("*.xml"):
        stage = path.stem.removesuffix("-unit")
        for case in ElementTree.parse(path).iter("testcase"):
            outcomes = {child.tag for child in case}
            if outcomes & {"failure", "error"}:
                failures[stage] = failures.get(stage, 0) + 1
            elif "skipped" not in outcomes:
                passed += 1
    if failures:
        print("Failed stages:", *failures)
    # A stage can fail with no test to show for it, as when it does not compile.
    failed = sum(max(count, 1) for count in failures.values())
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
