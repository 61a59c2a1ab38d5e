# compare.py compiles these itself, once for each MPI library. Here they meet the project's
# warnings and linters.
add_library(bench_node OBJECT board.c floor.c served.c timer.c workload.c)
target_include_directories(bench_node PRIVATE ..)
target_link_libraries(bench_node PRIVATE MPI::MPI_C)
