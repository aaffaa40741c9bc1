"""Computes pi with Open MPI: each rank sums its share of the integral of 4 / (1 + x^2)."""

import math
import sys

from mpi4py import MPI

STEPS = 200_000

world = MPI.COMM_WORLD
middles = ((i + 0.5) / STEPS for i in range(world.rank, STEPS, world.size))
share = math.fsum(4 / (1 + x * x) for x in middles) / STEPS

nodes = world.gather(MPI.Get_processor_name())
pi = world.reduce(share)
if world.rank == 0:
    for rank, node in enumerate(nodes):
        print(f"rank {rank} ran on {node}")
    print(f"pi is {pi:.10f}, from {world.size} ranks on {len(set(nodes))} nodes")
    if abs(pi - math.pi) > 1e-10:
        sys.exit("the answer is wrong")
