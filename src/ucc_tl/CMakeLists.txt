# What can be tested without UCC.
add_library(mv2_bookkeeping STATIC log.c pairing.c plan_cache.c report_summary.c report_write.c)
target_link_libraries(mv2_bookkeeping PUBLIC mv2_json mv2_select ucx::ucs)

add_library(ucc_tl_mv2 MODULE
  address.c agreement.c arguments.c context.c datatypes.c join.c members.c misspelt.c open_mpi.c
  plugin.c report.c report_gather.c roster.c route.c task.c team.c)
target_link_libraries(ucc_tl_mv2 PRIVATE mv2_bookkeeping mv2_engine mv2_fabric ucc::ucc
                                         Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(ucc_tl_mv2 PROPERTIES INSTALL_RPATH "$ORIGIN/.."
                                            INSTALL_RPATH_USE_LINK_PATH ON)

# UCC loads its components from the folder `ucc` beside libucc.
install(TARGETS ucc_tl_mv2 LIBRARY DESTINATION lib/ucc)

# A small call crosses several modules, and every instruction of it shows.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_inline_across_files)
if(can_inline_across_files AND NOT MV2_SANITIZE)
  set_target_properties(ucc_tl_mv2 mv2_bookkeeping mv2_engine mv2_transport
                        PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
endif()
