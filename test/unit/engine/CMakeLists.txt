mv2_unit_test(kernels SOURCES kernels.c kernels_reference.c LIBRARIES mv2_kernels m)

add_library(test_engine_support STATIC job.c type_map.c)
target_link_libraries(test_engine_support PUBLIC mv2_engine mv2_sweep cmocka::cmocka)
mv2_unit_test(layout SOURCES layout.c LIBRARIES test_engine_support)
mv2_unit_test(mismatch SOURCES mismatch.c LIBRARIES test_engine_support)
mv2_unit_test(packed_runs SOURCES packed_runs.c LIBRARIES test_engine_support)
