"""Parallel FFTs by mpi4py-fft. Rank 0 prints a digest of all ranks' results for each."""

import hashlib

import numpy as np
from mpi4py import MPI
from mpi4py_fft import PFFT, newDistArray

WORLD = MPI.COMM_WORLD


def transform(shape: tuple[int, ...], grid: tuple[int, ...], dtype: str) -> None:
    # A plan that FFTW has timed may round differently in each run.
    fft = PFFT(WORLD, shape, dtype=dtype, grid=grid, planner_effort="FFTW_ESTIMATE")
    whole = np.random.default_rng(1).random(shape).astype(dtype)
    values = newDistArray(fft, False)
    values[...] = whole[values.local_slice()]

    spectrum = fft.forward(values, newDistArray(fft, True))
    serial = np.fft.fftn(whole) if np.iscomplexobj(whole) else np.fft.rfftn(whole)
    tolerance = 100 * np.finfo(dtype).eps
    assert np.allclose(spectrum, serial[spectrum.local_slice()] / whole.size, 0, tolerance)
    back = fft.backward(spectrum, newDistArray(fft, False))
    assert np.allclose(back, values, 0, tolerance)

    digests = WORLD.gather(hashlib.sha256(spectrum.tobytes() + back.tobytes()).digest())
    if digests is not None:
        print("digest", shape, grid, dtype, hashlib.sha256(b"".join(digests)).hexdigest())
    fft.destroy()


# Slabs and pencils, with sizes that the ranks do not divide.
for kind in "fdD":
    transform((33, 47), (-1,), kind)
    transform((17, 18, 19), (-1,), kind)
    transform((21, 13, 30), (-1, -1), kind)
    transform((96, 96, 96), (-1, -1), kind)
    transform((9, 10, 11, 12), (-1, -1, -1), kind)
