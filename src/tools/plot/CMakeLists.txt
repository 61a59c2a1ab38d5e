configure_file(mv2_plot.py mv2_plot @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/mv2_plot TYPE BIN)
