"""Writes the selection networks of the small medians: generate_networks.py columns|stages OUT.h

Windows one above the other share most of their rows. Each row of a window is sorted once, aligned
pairs and fours of sorted rows are merged once, and a tile of outputs, one pixel wide, starts from
the rows that all its windows have. Halving the tile merges in the rows that each half gains. After
every merge, the values that can no longer be the median are dropped. Only merges are used.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TILE_ROWS = {3: 2, 5: 2, 7: 4, 9: 4, 11: 4, 13: 4, 15: 8}
STAGED_SIZES = (9, 11, 13, 15)
COLUMN_SIZES = (3, 5, 7)
COLUMN_ROWS = 8  # QD_FILTER_STRIP_ROWS


class Network:
    """Minima and maxima over named inputs. Equal expressions are made once."""

    def __init__(self) -> None:
        self.names: dict[tuple[str, ...], str] = {}

    def make(self, function: str, *arguments: str) -> str:
        return self.names.setdefault((function, *arguments), f"v{len(self.names)}")

    def read(self, source: str, count: int) -> list[str]:
        return [self.make("READ", source, str(i)) for i in range(count)]

    def exchange(self, a: str, b: str) -> list[str]:
        return [self.make("LESSER", a, b), self.make("GREATER", a, b)]

    def merge(self, a: list[str], b: list[str]) -> list[str]:
        """Batcher's odd-even merge, for any two lengths."""
        if not a or not b:
            return a + b
        if len(a) == len(b) == 1:
            return self.exchange(a[0], b[0])
        even, odd = self.merge(a[::2], b[::2]), self.merge(a[1::2], b[1::2])
        pairs = min(len(odd), len(even) - 1)
        middle = [value for i in range(pairs) for value in self.exchange(odd[i], even[i + 1])]
        return even[:1] + middle + odd[pairs:] + even[pairs + 1 :]

    def sort(self, values: list[str]) -> list[str]:
        half = len(values) // 2
        return self.merge(self.sort(values[:half]), self.sort(values[half:])) if half else values

    def pick(self, a: list[str], b: list[str], rank: int) -> str:
        """One item of a merge: the least, over all ways to take rank + 1 items, of the last."""
        least = ""
        for from_a in range(max(rank + 1 - len(b), 0), min(rank + 1, len(a)) + 1):
            ends = a[:from_a][-1:] + b[: rank + 1 - from_a][-1:]
            last = self.make("GREATER", *ends) if len(ends) == 2 else ends[0]
            least = self.make("LESSER", least, last) if least else last
        return least

    def statements(self, outputs: list[str]) -> Iterator[str]:
        """What the outputs need, in the order it was made, and each output as soon as it is."""
        needed = set(outputs)
        for (_, *arguments), name in reversed(self.names.items()):
            if name in needed:
                needed.update(arguments)

        reads = {name: key for key, name in self.names.items() if key[0] == "READ"}
        for (function, *arguments), name in self.names.items():
            if name not in needed or function == "READ":
                continue
            for argument in arguments:
                if read := reads.pop(argument, None):
                    yield f"const VALUE {argument} = READ ({read[1]}, {read[2]});"
            yield f"const VALUE {name} = {function} ({', '.join(arguments)});"
            if name in outputs:
                yield f"WRITE ({outputs.index(name)}, {name});"


@dataclass
class Step:
    """Merges a block of sorted rows into the candidates, and keeps those from `low` to `high`."""

    rows: int
    low: int
    high: int

    def apply(self, network: Network, candidates: list[str], block: list[str]) -> list[str]:
        if self.low == self.high:
            return [network.pick(candidates, block, self.low)]
        return network.merge(candidates, block)[self.low : self.high + 1]


@dataclass
class Plan:
    first_rows: int  # the block that the candidates start as
    core: list[Step]  # downwards, through the rows that the whole tile shares
    halves: list[Step]


def make_plan(size: int) -> Plan:
    tile = TILE_ROWS[size]
    shared = size - tile + 1
    largest = min(tile, 1 << (shared // 2).bit_length() - 1)
    core = [largest] * (shared // largest) + [shared % largest] * (shared % largest > 0)
    halves = [tile >> shift for shift in range(1, tile.bit_length())]

    steps = []
    rank, length, unseen = size * size // 2, core[0] * size, (size - core[0]) * size
    for rows in core[1:] + halves:
        unseen -= rows * size
        step = Step(rows, max(rank - unseen, 0), min(length + rows * size - 1, rank))
        rank, length = rank - step.low, step.high - step.low + 1
        steps.append(step)
    return Plan(core[0], steps[: len(core) - 1], steps[len(core) - 1 :])


def column_macro(size: int) -> str:
    """A column of outputs as one run of statements. READ takes a row and a column."""
    network, plan, tile = Network(), make_plan(size), TILE_ROWS[size]

    def block(top: int, rows: int) -> list[str]:
        if rows == 1:
            return network.sort(network.read(str(top), size))
        return network.merge(block(top, rows // 2), block(top + rows // 2, rows // 2))

    def halve(candidates: list[str], top: int, bottom: int, steps: list[Step]) -> list[str]:
        if not steps:
            return candidates
        step, rest = steps[0], steps[1:]
        upper = step.apply(network, candidates, block(top - step.rows, step.rows))
        medians = halve(upper, top - step.rows, bottom, rest)
        lower = step.apply(network, candidates, block(bottom, step.rows))
        return medians + halve(lower, top, bottom + step.rows, rest)

    outputs = []
    for top in range(tile - 1, COLUMN_ROWS, tile):
        candidates, bottom = block(top, plan.first_rows), top + plan.first_rows
        for step in plan.core:
            candidates = step.apply(network, candidates, block(bottom, step.rows))
            bottom += step.rows
        outputs += halve(candidates, top, bottom, plan.halves)
    head = f"#define QD_MEDIAN_NETWORK_{size}(VALUE, LESSER, GREATER, READ, WRITE)"
    return " \\\n  ".join([head, *network.statements(outputs)]) + "\n"


def stages(size: int) -> Iterator[str]:
    """Each sort and merge as a function of its own, which keeps the code small, and their plan."""

    def stage(name: str, network: Network, outputs: list[str]) -> str:
        body = "\n  ".join(network.statements(outputs))
        return f"STAGE ({name}_{size},\n  {body})\n"

    plan = make_plan(size)
    steps = plan.core + plan.halves
    n_levels = max(plan.first_rows, *(step.rows for step in steps)).bit_length()

    network = Network()
    yield stage("block_0", network, network.sort(network.read("ROW", size)))
    for level in range(1, n_levels):
        network, length = Network(), size << level - 1
        merged = network.merge(network.read("A", length), network.read("B", length))
        yield stage(f"block_{level}", network, merged)

    length = plan.first_rows * size
    for index, step in enumerate(steps):
        network = Network()
        kept = step.apply(network, network.read("A", length), network.read("B", step.rows * size))
        length = len(kept)
        yield stage(f"step_{index}", network, kept)

    blocks = ", ".join(f"NAME (block_{level}_{size})" for level in range(n_levels))
    rows = ", ".join(
        f"{{ NAME (step_{index}_{size}), {step.rows.bit_length() - 1} }}"
        for index, step in enumerate(steps)
    )
    yield (
        f"static const Plan NAME (plan_{size}) = {{ {TILE_ROWS[size]}, "
        f"{plan.first_rows.bit_length() - 1}, {len(plan.core)}, {{ {blocks} }}, {{ {rows} }} }};\n"
    )


def main(kind: str, path: str) -> None:
    if kind == "columns":
        parts = [column_macro(size) for size in COLUMN_SIZES]
    else:
        parts = [part for size in STAGED_SIZES for part in stages(size)]
        plans = ", ".join(f"[{size}] = &NAME (plan_{size})" for size in STAGED_SIZES)
        parts.append(f"static const Plan *const NAME (plans)[] = {{ {plans} }};\n")
    Path(path).write_text("\n".join(["/* Written by generate_networks.py. */\n", *parts]))


if __name__ == "__main__":
    main(*sys.argv[1:])
