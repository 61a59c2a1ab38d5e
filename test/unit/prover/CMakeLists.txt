mv2_unit_test(prover_range_map SOURCES range_map.c LIBRARIES mv2_prover)
mv2_unit_test(prover_faults SOURCES faults.c LIBRARIES mv2_prover)
mv2_unit_test(prover_catalogue SOURCES catalogue.c LIBRARIES mv2_sweep mv2_select)
