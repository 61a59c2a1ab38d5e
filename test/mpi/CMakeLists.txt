find_package(MPI REQUIRED COMPONENTS C)

add_library(mpi_checks OBJECT buffer.c call.c check.c collectives.c device.c spelling.c sum.c values.c
            witness.c)
target_link_libraries(mpi_checks PUBLIC MPI::MPI_C ucc::ucc Threads::Threads ${CMAKE_DL_LIBS})

# mv2_mpi_program(NAME source...): sets the variable NAME to its path.
macro(mv2_mpi_program name)
  add_executable(mpi_${name} ${ARGN})
  target_link_libraries(mpi_${name} PRIVATE mpi_checks)
  set(${name} $<TARGET_FILE:mpi_${name}>)
endmacro()

foreach(program bcasts communicators mishaps random sessions spawn)
  mv2_mpi_program(${program} ${program}.c)
endforeach()
set(sources main scenario calls creation datatypes declined devices mismatches numbers requests
    services threads)
list(TRANSFORM sources REPLACE ".+" "scenarios/\\0.c")
mv2_mpi_program(scenarios ${sources})
target_link_libraries(mpi_scenarios PRIVATE mv2_heap)
target_link_libraries(mpi_communicators PRIVATE mv2_heap)

# mv2_mpi_script(NAME SCRIPT argument...). Names that start with "full." are left to
# `make test-full`. Open MPI survives UCC's errors by falling back, so any message is a failure.
function(mv2_mpi_script name script)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT MV2_PREFIX=${CMAKE_INSTALL_PREFIX} LABELS mpi TIMEOUT 120 RUN_SERIAL ON
    SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION " ERROR ; WARN ; Error: ;mv2: ")
  if(name MATCHES "^full\\.")
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT MV2_TIMEOUT=600)
    set_tests_properties(${name} PROPERTIES LABELS "mpi;full" TIMEOUT 900)
  endif()
endfunction()

# mv2_mpi_job(NAME LAYOUT [VARIABLE=VALUE...] PROGRAM argument...), as for launch.sh.
function(mv2_mpi_job name)
  mv2_mpi_script(${name} launch.sh ${ARGN})
endfunction()

set(large 4194304)
set(medium 524288)

set(shm "")
set(ucx UCC_TL_MV2_SHM=n)
set(tcp UCC_TL_MV2_SHM=n UCX_TLS=tcp,self)
set(no_cma UCC_TL_MV2_CMA=n)
set(checked UCC_TL_MV2_CHECK=y)
set(beside_ucp UCC_TLS=mv2,ucp)
set(stampede UCC_TL_MV2_TUNING=stampede)

# A test's name gives its seed.
function(mv2_seed_of name)
  string(MD5 digest ${name})
  string(SUBSTRING ${digest} 0 8 digits)
  set(seed 0x${digits} PARENT_SCOPE)
endfunction()

# mv2_random_test(PREFIX SETTING LAYOUT ROUNDS MAX_BYTES [THREADS])
function(mv2_random_test prefix setting layout)
  set(name ${prefix}.${setting}.${layout})
  mv2_seed_of(${name})
  mv2_mpi_job(${name} ${layout} ${${setting}} ${random} ${seed} ${ARGN})
endfunction()

function(mv2_placed_test prefix setting layout rank_by rounds)
  set(name ${prefix}.${setting}.${layout}.${rank_by})
  mv2_seed_of(${name})
  mv2_mpi_job(${name} ${layout} ${${setting}} --rank-by ${rank_by} ${random} ${seed} ${rounds} ${large})
endfunction()

foreach(ranks RANGE 1 8)
  math(EXPR rounds "300 / ${ranks}")
  mv2_random_test(mpi.random shm ${ranks} ${rounds} ${large})
  if(ranks GREATER 1)
    foreach(setting shm ucx tcp no_cma beside_ucp stampede)
      mv2_random_test(full.mpi.random ${setting} ${ranks} ${rounds}0 ${large})
    endforeach()
  endif()
endforeach()
foreach(ranks 2 3 8)
  mv2_random_test(mpi.random ucx ${ranks} 50 ${large})
endforeach()
mv2_random_test(mpi.random tcp 3 50 ${large})
mv2_random_test(mpi.random no_cma 3 50 ${large})
mv2_random_test(mpi.random beside_ucp 4 50 ${medium})
mv2_random_test(mpi.random stampede 5 50 ${large})

foreach(setting shm ucx)
  mv2_random_test(mpi.threads ${setting} 2 40 ${medium} 3)
  mv2_random_test(full.mpi.threads ${setting} 3 300 ${large} 4)
  mv2_mpi_job(mpi.scenarios.${setting}.3 3 ${${setting}} ${scenarios})
  mv2_mpi_job(full.mpi.scenarios.${setting}.5 5 ${${setting}} ${scenarios})
endforeach()
mv2_mpi_job(full.mpi.scenarios.shm.2+2 2+2 ${scenarios})

mv2_mpi_job(mpi.communicators.6 6 ${communicators} 300)
mv2_mpi_job(full.mpi.communicators.8 8 ${communicators} 5000)

add_executable(mpi_choices choices.c)
target_link_libraries(mpi_choices PRIVATE mv2_algos)
set(forced_programs $<TARGET_FILE:mpi_choices> ${random} ${scenarios})

# Across nodes, ranks are placed in blocks or dealt round-robin: mpirun's --rank-by slot and node.
foreach(case 2+2.slot 2+2.node 2+2+2.slot 2+2+2.node 1+1+1+1.slot 1+3+2.slot 1+3+2.node)
  string(REPLACE . ";" words ${case})
  list(POP_FRONT words layout rank_by)
  foreach(setting shm stampede)
    mv2_placed_test(full.mpi.hosts ${setting} ${layout} ${rank_by} 500)
  endforeach()
  mv2_mpi_script(full.mpi.forced.${case} forced.sh ${layout} ${rank_by} 99 ${forced_programs})
endforeach()
mv2_placed_test(mpi.hosts shm 2+2 slot 80)
mv2_placed_test(mpi.hosts shm 1+3+2 node 30)
mv2_placed_test(mpi.hosts stampede 2+2+2 node 30)
mv2_mpi_script(mpi.forced.1+3+2.node forced.sh 1+3+2 node 1 ${forced_programs})

foreach(case absent bad_tuning missing_tuning different_tuning choices_logged_once decline_logged
             ucc_info)
  mv2_mpi_script(mpi.messages.${case} messages.sh ${case} ${random} ${scenarios})
endforeach()
mv2_mpi_script(mpi.activation activation.sh ${PROJECT_SOURCE_DIR}/examples/collectives.c)
mv2_mpi_job(mpi.ucc_example 3 $<TARGET_FILE:ucc_allreduce>)
set_tests_properties(mpi.ucc_example PROPERTIES PASS_REGULAR_EXPRESSION "rank 2: .* add up to 3")
mv2_mpi_script(mpi.setup setup.sh ${PROJECT_SOURCE_DIR}/packaging/make-env.sh)

foreach(case spawned_jobs_are_declined check_ends_the_job)
  mv2_mpi_script(mpi.mishaps.${case} mishaps.sh ${case} ${mishaps})
endforeach()
foreach(case derived_type_is_named derived_type_across_nodes derived_type_avoided empty_calls
             sessions other_spawned_jobs_are_declined spawn_avoided node_cut_off)
  mv2_mpi_script(full.mpi.mishaps.${case} mishaps.sh ${case} ${mishaps})
endforeach()

mv2_random_test(full.mpi.random checked 3 300 ${medium})
mv2_random_test(full.mpi.threads checked 3 100 ${medium} 3)
mv2_mpi_job(full.mpi.scenarios.checked.2+2 2+2 ${checked} ${scenarios})

mv2_mpi_script(mpi.report report.sh ${random})

# The path between nodes: on namespace hosts, and on verbs in a guest that boots once for each test.
foreach(case puts_carry_each_byte_once one_rank_refuses_puts bcasts_at_once namespaces_are_nodes)
  mv2_mpi_script(mpi.fabric.${case} fabric.sh ${PROJECT_BINARY_DIR} ${case})
endforeach()
mv2_mpi_script(full.mpi.fabric.any_node_may_leave_first fabric.sh ${PROJECT_BINARY_DIR}
               any_node_may_leave_first)
add_library(no_pinning MODULE no_pinning.c)
target_link_libraries(no_pinning PRIVATE ucx::ucp ${CMAKE_DL_LIBS})
foreach(group puts random forced faults)
  mv2_mpi_script(full.mpi.verbs.${group} verbs.sh ${PROJECT_BINARY_DIR} ${group})
endforeach()
