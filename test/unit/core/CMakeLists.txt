mv2_unit_test(log SOURCES log.c LIBRARIES mv2_log mv2_base)
mv2_unit_test(plan_cache SOURCES plan_cache.c LIBRARIES mv2_core)
mv2_unit_test(report SOURCES report.c LIBRARIES mv2_core)
