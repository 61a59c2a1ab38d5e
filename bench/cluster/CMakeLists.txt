add_executable(bench_collectives collectives.c ${PROJECT_SOURCE_DIR}/test/mpi/witness.c)
target_include_directories(bench_collectives PRIVATE ${PROJECT_SOURCE_DIR}/test)
target_link_libraries(bench_collectives PRIVATE MPI::MPI_C ucc::ucc ${CMAKE_DL_LIBS})
