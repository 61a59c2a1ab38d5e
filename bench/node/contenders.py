"""How each contender is started."""

import os
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

from results import MV2, PLAIN, TL_UCP, TWINNED, BenchError

OTHER_MPIS = ("mvapich", "mpich")
INTEL = "intel"

OB1 = "--mca pml ob1 --mca btl self,sm"
PML_UCX = "--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any"
COMPONENT = "--mca coll ^ucc"
BRIDGE = "--mca coll ^mv2 --mca coll_ucc_enable 1 --mca coll_ucc_priority 100"
STOCK = "--mca coll ^mv2,ucc"
PINNED = "--bind-to core"
CROWDED = "--oversubscribe --bind-to none --mca mpi_yield_when_idle 1"

# Settings left over in the caller's shell would silently change what is compared.
NOT_INHERITED = ("UCC_", "UCX_", "MV2_", "OMPI_MCA_", "MPIR_CVAR_", "MVP_", "I_MPI_")
LOOPBACK = {"UCX_NET_DEVICES": "lo", "FI_TCP_IFACE": "lo", "FI_SOCKETS_IFACE": "lo"}
RUN_SECONDS = 600


@dataclass(frozen=True)
class Contender:
    name: str
    ranks: int
    command: list[str]
    env: dict[str, str] = field(default_factory=dict)

    def running(self, *words: str) -> "Contender":
        return replace(self, command=[*self.command, *words])

    def environment(self) -> dict[str, str]:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(NOT_INHERITED)}
        return inherited | LOOPBACK | self.env

    def run(self) -> str:
        done = subprocess.run(
            self.command,
            env=self.environment(),
            timeout=RUN_SECONDS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            output = done.stdout + done.stderr
            raise BenchError(f"{self.name} failed with status {done.returncode}:\n{output}")
        return done.stdout


@dataclass(frozen=True)
class OpenMpi:
    prefix: Path
    ranks: int
    crowded: bool

    def contender(self, name: str, flags: str, **env: str) -> Contender:
        place = CROWDED if self.crowded else PINNED
        options = f"--allow-run-as-root -n {self.ranks} {place} {flags}".split()
        return Contender(name, self.ranks, [f"{self.prefix}/bin/mpirun", *options], env)

    def peers(self) -> list[Contender]:
        return [
            self.contender(PLAIN, f"{OB1} {STOCK}"),
            self.contender(TWINNED, f"{PML_UCX} {STOCK}", UCX_TLS="sm,self"),
            self.contender("ompi-sm", f"{OB1} {STOCK} --mca coll_sm_priority 100"),
            self.contender(TL_UCP, f"{OB1} {BRIDGE}", UCC_TLS="ucp,self", UCX_TLS="sm,self"),
        ]

    def mv2(self, env: dict[str, str]) -> Contender:
        return replace(self.contender(MV2, f"{OB1} {COMPONENT}"), env={"UCC_TLS": "mv2"} | env)


def other_mpi(name: str, prefix: Path, ranks: int) -> Contender:
    options = f"-iface lo -n {ranks} -bind-to core".split()
    return Contender(name, ranks, [f"{prefix}/bin/mpiexec", *options])


def intel_mpi(prefix: Path, ranks: int) -> Contender:
    """It binds its ranks unasked."""
    options = f"-bootstrap fork -hosts localhost -iface lo -n {ranks}".split()
    env = {"I_MPI_ROOT": str(prefix), "I_MPI_FABRICS": "shm"}
    return Contender(INTEL, ranks, [f"{prefix}/bin/mpiexec", *options], env)
