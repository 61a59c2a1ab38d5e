add_executable(bench_collectives collectives.c server.c)
target_include_directories(bench_collectives PRIVATE ..)
target_link_libraries(bench_collectives PRIVATE MPI::MPI_C ucc::ucc ${CMAKE_DL_LIBS})
