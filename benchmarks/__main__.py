"""`python -m benchmarks [AREA...]`: time every feature, and rewrite those areas' tables in the manual."""

import json
import re
import subprocess
import sys
from pathlib import Path

AREAS = {
    "dashboard": "Start-up, pages and report",
    "unet": "Segmentation beside its peers",
    "mri_files": "MRI files and commands",
    "mri_page": "MRI page and viewer",
    "records": "Tables and the Cohort page",
    "risk": "Risk and explanations",
    "evaluation": "Validation and training",
    "systems": "The five systems",
    "optimizers": "Optimizers and the lab",
}
PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
_HEAD = "| Feature | Through | Input | Seconds | Peer | Note |\n|---|---|---|--:|---|---|\n"
_MEASURE = (
    "import json; from benchmarks.{} import measure; print('\\n' + json.dumps(measure(), default=float))"
)


def _line(row: dict) -> str:
    ours, theirs = row["seconds"], row.get("peer_seconds")
    peer = f"{row['peer']}: {theirs:.3g} s, {theirs / ours:.3g} times ours" if theirs else ""
    cells = row["feature"], row["interface"], row["input"], f"{ours:.3g}", peer, row.get("note", "")
    return f"| {' | '.join(map(str, cells))} |\n"


def main(areas: list[str]) -> None:
    if unknown := set(areas) - set(AREAS):
        sys.exit(f"No such area: {', '.join(unknown)}. Choose from {', '.join(AREAS)}.")
    for area in areas or AREAS:
        # A process for each area, so that none inherits another's imports, threads or memory.
        output = subprocess.check_output([sys.executable, "-c", _MEASURE.format(area)], text=True)
        section = f"## {AREAS[area]}\n\n{_HEAD}{''.join(map(_line, json.loads(output.splitlines()[-1])))}\n"
        print(section, flush=True)
        text = PAGE.read_text(encoding="utf-8")
        old = re.search(rf"^## {re.escape(AREAS[area])}\n.*?(?=^## |\Z)", text, re.S | re.M)
        PAGE.write_text(text.replace(old[0], section) if old else text + section, encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
