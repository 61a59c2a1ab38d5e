mv2_unit_test(kernels SOURCES kernels.c kernels_reference.c LIBRARIES mv2_kernels m)
