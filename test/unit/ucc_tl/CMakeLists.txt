mv2_unit_test(log SOURCES log.c LIBRARIES mv2_bookkeeping)
mv2_unit_test(pairing SOURCES pairing.c LIBRARIES mv2_bookkeeping)
mv2_unit_test(plan_cache SOURCES plan_cache.c LIBRARIES mv2_bookkeeping)
mv2_unit_test(report SOURCES report.c LIBRARIES mv2_bookkeeping)
