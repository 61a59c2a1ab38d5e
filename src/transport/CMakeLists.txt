add_library(mv2_transport STATIC arena.c cross_memory.c host.c net.c put.c rendezvous.c shm.c
                                 shm_receive.c shm_send.c)
target_link_libraries(mv2_transport PUBLIC mv2_base ucx::ucp ucx::ucs)
