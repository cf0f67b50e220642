# A Spack recipe. It is UNTESTED: no Spack has ever run it. It follows the EasyBuild recipe beside
# it, which is tested. docs/start/install.md says how to use it.

from spack.package import depends_on, license, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Mpibench(CMakePackage):
    """Says which way of writing an MPI communication is fastest, and from which size on."""

    license("MIT")

    version("0.2.0")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("boost@1.77:", type="build")
    depends_on("cli11@2.1:", type="build")
    depends_on("nlohmann-json@3.11:", type="build")
    depends_on("benchmark@1.7:")
    depends_on("fmt@9.1: +pic")
    depends_on("highway@1.0.3:")
    depends_on("hwloc@2:")
    depends_on("mpi@3.1:")
    depends_on("tomlplusplus@3.3:")
