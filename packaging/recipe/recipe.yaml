# For rattler-build; `make package` runs it.
package:
  name: mv2
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  script:
    - cmake -S . -B tree $CMAKE_ARGS -DCMAKE_PREFIX_PATH="$PREFIX" -DBUILD_TESTING=OFF
      -DMV2_SIM=OFF
    - cmake --build tree --parallel "$CPU_COUNT"
    - cmake --install tree

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - cmake >=3.25
    - make
  host:
    - ucc ${{ ucc }}.*
    - ucx
    - libpmix
    - openmpi 5.0.*
    - rdma-core
  run:
    # The team layer and the component use private layouts, which any minor release may change.
    - ${{ pin_compatible('openmpi', lower_bound='x.x.x', upper_bound='x.x') }}
    - ${{ pin_compatible('ucc', lower_bound='x.x', upper_bound='x.x') }}

tests:
  - script:
      - mv2_info --version | grep -F "$PKG_VERSION"
      - mv2_info check
      - mv2_info check --json | grep -F '"way"':' "component"'

about:
  summary: MVAPICH2's collectives as an Open MPI component and a UCC team layer
  license: BSD-3-Clause
  license_file: LICENSE
