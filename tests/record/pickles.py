"""Passes a pickle back and forth, and adds up a buffer."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
numbers, sums = array("d", [1] * 1000), array("d", [0] * 1000)
for _ in range(200):
    if world.rank == 0:
        world.send(bytes(3000), dest=1)
    world.recv(source=1 - world.rank)
    if world.rank == 1:
        world.send(bytes(3000), dest=0)
    world.Allreduce(numbers, sums)
if world.rank == 0:
    print(sums[0])
