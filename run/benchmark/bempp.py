"""usage: bempp.py MESH V|K|D WAVENUMBER

Prints the seconds and MiB of bempp-cl's dense assembly, and 0, for run/benchmark/run.
"""

import sys
import time

import bempp_cl.api as bempp


def assemble(grid: bempp.Grid, kind: str, wavenumber: float) -> tuple[float, float]:
    start = time.perf_counter()
    p0, p1 = bempp.function_space(grid, "DP", 0), bempp.function_space(grid, "P", 1)
    kernels = bempp.operators.boundary
    family = kernels.helmholtz if wavenumber else kernels.laplace
    operator, trial, test = {
        "V": (family.single_layer, p0, p0),
        "K": (family.double_layer, p1, p0),
        "D": (family.hypersingular, p1, p1),
    }[kind]
    matrix = operator(trial, test, test, *([wavenumber] if wavenumber else [])).weak_form()
    return time.perf_counter() - start, matrix.to_dense().nbytes / 2**20


assemble(bempp.shapes.regular_sphere(1), sys.argv[2], float(sys.argv[3]))  # compiles the kernels
print(*assemble(bempp.import_grid(sys.argv[1]), sys.argv[2], float(sys.argv[3])), 0)
