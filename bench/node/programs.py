"""Installs the other MPI libraries, and compiles the benchmark's programs."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent.parent


def install_peer(name: str, folder: Path) -> Path:
    prefix = folder / name
    command = [CHECKOUT / "packaging/make-env.sh", HERE / f"{name}.yml", prefix]
    subprocess.run(command, cwd=CHECKOUT, check=True)
    return prefix


def compile_program(program: Path, *arguments: str) -> str:
    flags = ["-std=gnu11", "-D_GNU_SOURCE", "-O3", "-march=native", "-o", str(program)]
    subprocess.run([*os.environ.get("CC", "cc").split(), *flags, *arguments], cwd=HERE, check=True)
    return str(program)


def mpi_flags(prefix: Path) -> list[str]:
    return [
        f"-I{prefix}/include",
        f"-L{prefix}/lib",
        f"-Wl,-rpath,{prefix}/lib",
        "-lmpi",
    ]


def compile_timer(program: Path, prefix: Path, *flags: str) -> str:
    sources = ["timer.c", "workload.c", "contents.c", "rows.c", "shapes.c", "board.c"]
    return compile_program(program, *sources, "-I..", *flags, *mpi_flags(prefix), "-ldl")


def compile_floor(program: Path) -> str:
    return compile_program(program, "floor.c", "board.c")
