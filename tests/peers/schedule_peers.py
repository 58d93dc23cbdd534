"""The whole plan against HiGHS, through SciPy, solving just its linear program."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from race import Race, median_ms, quadrant
from scipy import optimize, sparse

TASKS, DEVICES = 2000, 9


def least_deadline(costs: NDArray[np.float64]) -> float:
    tasks, devices = np.nonzero(np.isfinite(costs))
    shares = np.arange(len(tasks))
    loads = sparse.coo_array((costs[tasks, devices], (devices, shares)))
    sums = sparse.coo_array((np.ones(len(shares)), (tasks, shares)), (TASKS, len(shares) + 1))
    solution = optimize.linprog(
        np.append(np.zeros(len(shares)), 1),
        A_ub=sparse.hstack([loads, -np.ones((DEVICES, 1))]),
        b_ub=np.zeros(DEVICES),
        A_eq=sums,
        b_eq=np.ones(TASKS),
    )
    return float(solution.fun)


def races(folder: Path) -> Iterator[Race]:
    random = np.random.default_rng(7)
    related = random.uniform(1, 50, (TASKS, 1)) / np.tile([1.88, 3.49, 8.23], 3)
    matrices = {
        "related": related,
        "with transfers": np.where(related > 20, np.inf, related + 0.05),
        "10% noise": related * random.uniform(0.9, 1.1, related.shape),
        "unrelated": random.uniform(1, 100, related.shape),
    }
    for name, costs in matrices.items():
        np.savetxt(folder / "costs.csv", costs, delimiter=",")
        ours = quadrant("schedule", folder / "costs.csv", "--repeat", 5)
        yield Race(
            f"Schedule {TASKS} × {DEVICES}, {name}",
            "HiGHS, the bound alone",
            ours["timing"]["total_ms"],
            median_ms(partial(least_deadline, costs), runs=1),
            1,
            abs(ours["lower_bound"] / least_deadline(costs) - 1) < 1e-6 and ours["gap"] < 0.005,
        )
