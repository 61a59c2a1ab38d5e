mv2_unit_test(shm SOURCES shm.c LIBRARIES mv2_transport)
