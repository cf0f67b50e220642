"""Made-up output of OSU's and Intel's benchmarks, in the layouts that those programs print."""

SIZES = [1 << power for power in range(2, 21, 2)]


def time_at(size, scale=1.0):
    return round(scale * (1.37 + size / 8191.7), 2)


def osu(
    title="MPI Latency",
    labels="Avg Latency(us)",
    cells=None,
    version="7.4",
    above="# Datatype: MPI_CHAR.\n",
    scale=1.0,
    sizes=SIZES,
):
    cells = cells or (lambda size: f"{time_at(size, scale):20.2f}")
    rows = "".join(f"{size:<10}{cells(size)}\n" for size in sizes)
    return f"\n# OSU {title} Test v{version}\n{above}# Size     {labels}\n{rows}"


def imb(*blocks, threads="", command="IMB-MPI1"):
    head = f"""#-----
#    Intel(R) MPI Benchmarks 2021.7, MPI-1 part
# Date                  : Tue Mar  3 09:15:02 2026
# MPI Thread Environment: {threads}

# Calling sequence was:

# {command}
# MPI_Datatype                   :   MPI_BYTE
# MPI_Datatype for reductions    :   MPI_FLOAT
"""
    return head + "".join(blocks) + "\n# All processes entering MPI_Finalize\n"


def block(name, labels, *rows, ranks=2, waiting=0):
    idle = f"# ( {waiting} additional processes waiting in MPI_Barrier)\n" * bool(waiting)
    return (
        f"\n# Benchmarking {name} \n# #processes = {ranks} \n{idle}#---\n   {labels}\n"
        + "".join(f"  {row}\n" for row in rows)
    )


THREE_TIMES = "#bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]"
PING_PONG = "#bytes #repetitions      t[usec]   Mbytes/sec"


def pick(rows, *columns):
    return [tuple(row[name] for name in columns) for row in rows]
