add_library(mv2_kernels STATIC complex_product.c dispatch.c locations.c)
target_compile_options(mv2_kernels PRIVATE -ffp-contract=off)

# mv2_kernel_set(NAME FLAG...): compiles set.c once more, for the instructions that FLAGs allow.
function(mv2_kernel_set name)
  set(target mv2_kernels_${name})
  add_library(${target} OBJECT set.c)
  target_compile_definitions(${target} PRIVATE MV2_SET=${target} MV2_SET_NAME="${name}")
  # Fused multiply-adds would round differently from set to set. Without traps, a choice between
  # floats needs no branch. Clang warns of the loops that have no vector form, as over long doubles.
  target_compile_options(${target} PRIVATE ${ARGN} -fopenmp-simd -ffp-contract=off
                         -fno-trapping-math $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
  target_sources(mv2_kernels PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

mv2_kernel_set(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  mv2_kernel_set(avx2 -mavx2)
  mv2_kernel_set(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
endif()
