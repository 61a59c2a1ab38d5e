# A new algorithm's file need not be listed here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(mv2_algos STATIC ${sources})
target_link_libraries(mv2_algos PUBLIC mv2_plan)
