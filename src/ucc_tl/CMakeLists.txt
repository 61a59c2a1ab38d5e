# What can be tested without UCC.
add_library(mv2_bookkeeping STATIC log.c pairing.c plan_cache.c report_summary.c report_write.c)
target_link_libraries(mv2_bookkeeping PUBLIC mv2_json mv2_select ucx::ucs)

add_library(ucc_tl_mv2 MODULE
  address.c agreement.c arguments.c board.c check.c context.c datatypes.c fate.c join.c members.c
  misspelt.c naming.c open_mpi.c plugin.c posting.c report.c report_gather.c roster.c route.c
  service.c stall_report.c statement.c task.c team.c watchdog.c)
target_link_libraries(ucc_tl_mv2 PRIVATE mv2_bookkeeping mv2_engine mv2_fabric ucc::ucc
                                         Threads::Threads ${CMAKE_DL_LIBS})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(ucc_tl_mv2 PRIVATE LINKER:--version-script=${exports})
set_property(TARGET ucc_tl_mv2 PROPERTY LINK_DEPENDS ${exports})

install(TARGETS ucc_tl_mv2 LIBRARY DESTINATION ${MV2_PLUG_IN_DIR})

# A small call crosses several modules, and every instruction of it shows.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_inline_across_files)
if(can_inline_across_files AND NOT MV2_SANITIZE)
  foreach(target ucc_tl_mv2 mv2_bookkeeping mv2_engine mv2_transport)
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
    # Unlike gcc, clang links such objects into other programs only if it is told to.
    target_link_options(${target} INTERFACE $<$<C_COMPILER_ID:Clang>:-flto=thin>)
  endforeach()
endif()
