#!/usr/bin/env python3
"""Integrates a polynomial by trapezoids, on a set of nodes that changes while it runs.

Each iteration takes the next slice of [0, 1] and shares it among the workers, so work that was
lost or done twice would spoil the total. The load's shape sets how finely each slice is cut.
"""

import argparse
import math
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

EXACT = 5 / 6 + 1 / 3 + 1 / 2
LARGEST_CURVATURE = 102  # Of the polynomial, on [0, 1].
ROUNDING = 1e-12
FEWEST_STEPS = 1000
SHAPES = {
    "constant": lambda x: 0.5,
    "rising": lambda x: x,
    "falling": lambda x: 1 - x,
    "wave": lambda x: (1 - math.cos(4 * math.pi * x)) / 2,
}


def polynomial(x: float) -> float:
    return 5 * x**5 + x**2 + x


def work() -> None:
    """Answers each line "FROM TO STEPS" with that area, until the input ends."""
    for line in sys.stdin:
        start, end, steps = map(float, line.split())
        width = (end - start) / steps
        inner = math.fsum(polynomial(start + i * width) for i in range(1, int(steps)))
        print(repr(width * (inner + (polynomial(start) + polynomial(end)) / 2)), flush=True)


class Worker:
    """A process on one node, spoken to through its standard streams."""

    def __init__(self, node: str) -> None:
        self.node = node
        command = [sys.executable, os.path.abspath(__file__), "--worker"]
        if "SGA_LAUNCH" in os.environ:
            command = [os.environ["SGA_LAUNCH"], node, shlex.join(command)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def ask(self, start: float, end: float, steps: int) -> None:
        print(repr(start), repr(end), steps, file=self.process.stdin, flush=True)

    def answer(self) -> float:
        return float(self.process.stdout.readline() or sys.exit(f"{self.node} did not answer"))

    def stop(self) -> None:
        self.process.communicate()


def follow_notices(workers: dict[str, Worker], iteration: int) -> None:
    """Lets go of the nodes that are asked for, and takes on those that are ready."""
    if "SGA_NOTICES" not in os.environ:
        return
    notices = Path(os.environ["SGA_NOTICES"])
    for ready in sorted(notices.glob("*.ready")):
        node = ready.stem
        answer = notices / f"{node}.released"
        if answer.exists() or not ready.exists():
            continue
        if (notices / f"{node}.asked").exists():
            if node in workers:
                workers.pop(node).stop()
            answer.touch()
            print(f"iteration {iteration}: {node} leaves; workers: {len(workers)}", flush=True)
        elif node not in workers:
            workers[node] = Worker(node)
            print(f"iteration {iteration}: {node} joins; workers: {len(workers)}", flush=True)


def integrate(options: argparse.Namespace) -> tuple[float, float]:
    """Returns the integral, and the most that the trapezoid rule can be off by."""
    own = os.environ.get("SGA_NODE", "localhost")
    workers = {own: Worker(own)}
    areas = []
    bound = ROUNDING
    for iteration in range(options.iterations):
        follow_notices(workers, iteration)
        load = SHAPES[options.shape](iteration / max(1, options.iterations - 1))
        steps = max(FEWEST_STEPS, int(load * options.steps / len(workers)))
        width = 1 / options.iterations / len(workers)
        for place, worker in enumerate(workers.values()):
            start = iteration / options.iterations + place * width
            worker.ask(start, start + width, steps)
            bound += LARGEST_CURVATURE * width**3 / steps**2 / 12
        areas += [worker.answer() for worker in workers.values()]
        time.sleep(options.pause)
    for worker in workers.values():
        worker.stop()
    return math.fsum(areas), bound


def main() -> None:
    if sys.argv[1:] == ["--worker"]:
        return work()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES, help="how the load changes over the run")
    parser.add_argument("--iterations", type=int, default=160)
    parser.add_argument(
        "--steps", type=int, default=2_000_000, help="trapezoids in an iteration at full load"
    )
    parser.add_argument(
        "--pause", type=float, default=0.3, help="seconds of each iteration that need no CPU"
    )
    options = parser.parse_args()
    if options.iterations < 1 or options.steps < 1 or not options.pause >= 0:
        parser.error("--iterations and --steps must be positive, and --pause not negative")
    integral, bound = integrate(options)
    error = abs(integral - EXACT)
    print(f"integral {integral:.12f}, exact {EXACT:.12f}, error {error:.1e}, allowed {bound:.1e}")
    if error > bound:
        sys.exit("the answer is wrong")
    print("the answer is right")


if __name__ == "__main__":
    main()
