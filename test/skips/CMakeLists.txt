# Programs that skip, which only skips.sh runs.
add_executable(skipping_suite suite.c)
target_link_libraries(skipping_suite PRIVATE mv2_harness)
add_executable(skipping_unit unit.c)
target_link_libraries(skipping_unit PRIVATE cmocka::cmocka)

mv2_mpi_script(ci.skips skips.sh $<TARGET_FILE:skipping_suite> $<TARGET_FILE:skipping_unit>
               ${cmocka_skipped})
