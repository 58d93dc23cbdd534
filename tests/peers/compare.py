"""Runs Quadrant beside its peers and prints a table: compare.py [WORKLOAD...]

A file `WORKLOAD_peers.py` here has `races(folder)`, which yields a Race for each comparison and may
write its inputs to `folder`.
"""

import importlib
import os
import sys
import tempfile
from pathlib import Path


def main(chosen: list[str]) -> int:
    # The peers' libraries read these as they load.
    for library in ("OMP", "OPENBLAS", "MKL", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = "1"

    known = sorted(p.stem.removesuffix("_peers") for p in Path(__file__).parent.glob("*_peers.py"))
    if unknown := set(chosen) - set(known):
        print(f"No peers for {', '.join(unknown)}. Choose from: {' '.join(known)}", file=sys.stderr)
        return 2

    all_agree = True
    print("| Case | Quadrant | Peer | Peer's time | Ratio | Target |\n|---|--:|---|--:|--:|---|")
    for workload in chosen or known:
        with tempfile.TemporaryDirectory() as folder:
            for race in importlib.import_module(f"{workload}_peers").races(Path(folder)):
                ratio = race.peer_ms / race.ours_ms
                verdict = "met" if ratio >= race.target else "missed"
                print(
                    f"| {race.case} | {race.ours_ms:.4g} ms | {race.peer} | {race.peer_ms:.4g} ms "
                    f"| {ratio:.3g}× | {race.target:g}×, {verdict if race.agrees else 'DIFFERS'} |",
                    flush=True,
                )
                all_agree &= race.agrees
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
