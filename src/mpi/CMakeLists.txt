add_subdirectory(open_mpi)
