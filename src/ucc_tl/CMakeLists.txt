mv2_front_end(ucc_tl_mv2 address_storage.c arguments.c context.c datatypes.c open_mpi.c plugin.c
              service.c task.c team.c)
target_link_libraries(ucc_tl_mv2 PRIVATE ucc::ucc)
install(TARGETS ucc_tl_mv2 LIBRARY DESTINATION ${MV2_PLUG_IN_DIR})
