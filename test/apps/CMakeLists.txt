foreach(program hpcc lammps mpi4py mpi4py_fft qe)
  foreach(layout 4 2+2)
    set(name full.apps.${program}.${layout})
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${program}.sh ${layout})
    set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "MV2_PREFIX=${CMAKE_INSTALL_PREFIX};MV2_TIMEOUT=400" LABELS "apps;full"
      TIMEOUT 900 RUN_SERIAL ON SKIP_RETURN_CODE 77)
  endforeach()
endforeach()
