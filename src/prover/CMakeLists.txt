add_library(mv2_prover STATIC contents.c hazards.c history.c mailbox.c meaning.c names.c prover.c
                              range_map.c region.c steps.c terms.c)
target_link_libraries(mv2_prover PUBLIC mv2_plan)
