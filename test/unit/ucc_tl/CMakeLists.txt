mv2_unit_test(pairing SOURCES pairing.c LIBRARIES mv2_pairing)
