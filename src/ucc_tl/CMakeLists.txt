# It can be tested without UCC.
add_library(mv2_pairing STATIC pairing.c)
target_link_libraries(mv2_pairing PUBLIC ucx::ucs)

mv2_front_end(ucc_tl_mv2 address_storage.c arguments.c context.c datatypes.c open_mpi.c plugin.c
              service.c task.c team.c team_key.c)
target_link_libraries(ucc_tl_mv2 PRIVATE mv2_pairing ucc::ucc)
install(TARGETS ucc_tl_mv2 LIBRARY DESTINATION ${MV2_PLUG_IN_DIR})
