add_executable(collectives collectives.c)
target_link_libraries(collectives PRIVATE MPI::MPI_C)
