add_executable(bench_timer)
target_link_libraries(bench_timer PRIVATE bench_timer_parts)
add_executable(bench_faulty_timer faults.c)
target_link_libraries(bench_faulty_timer PRIVATE bench_timer_parts)

mv2_mpi_script(bench.rounds run.sh unsteady_cores.py)
mv2_mpi_script(bench.faults run.sh timed_jobs.py $<TARGET_FILE:bench_faulty_timer> Faults)
mv2_mpi_script(bench.rows run.sh timed_jobs.py $<TARGET_FILE:bench_timer> Rows)
