# Where the team layer and the Open MPI component go, and how they find their libraries.

# The real folder that an imported library lies in.
function(mv2_folder_of target result)
  get_target_property(library ${target} LOCATION)
  cmake_path(NORMAL_PATH library)
  cmake_path(GET library PARENT_PATH folder)
  file(REAL_PATH "${folder}" folder)
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()
mv2_folder_of(ucc::ucc ucc_lib)
mv2_folder_of(ucx::ucs ucx_lib)

if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  string(REGEX REPLACE "/lib[^/]*(/[^/]*-linux-[^/]*)?$" "" ucc_prefix "${ucc_lib}")
  set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE "${ucc_prefix}")
endif()

# It need not exist yet, which file(REAL_PATH) would warn of.
get_filename_component(real_prefix "${CMAKE_INSTALL_PREFIX}" REALPATH)
file(RELATIVE_PATH ucc_lib_in_prefix "${real_prefix}" "${ucc_lib}")

# Installed files find their prefix's own libraries wherever it moves, and others by full path.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# UCC loads components only from the folder `ucc` beside libucc, going by the path that libucc was
# loaded by. So outside UCC's prefix, mv2 installs a shadow of that prefix, made of links, and
# mv2_run loads libucc from there.
if(ucc_lib_in_prefix MATCHES "^lib")
  set(MV2_PLUG_IN_DIR ${ucc_lib_in_prefix}/ucc)
  set(CMAKE_INSTALL_RPATH $ORIGIN/../${ucc_lib_in_prefix} $ORIGIN/..)
else()
  set(MV2_SHADOW lib/mv2)
  set(MV2_PLUG_IN_DIR ${MV2_SHADOW}/lib/ucc)
  set(CMAKE_INSTALL_RPATH "${ucc_lib}" "${ucx_lib}")
  message(STATUS "UCC is in ${ucc_lib}, outside ${CMAKE_INSTALL_PREFIX}: its callers will need mv2_run")
endif()

if(NOT MV2_OPEN_MPI)
  return()
endif()

list(GET MPI_C_LIBRARIES 0 libmpi)
cmake_path(GET libmpi PARENT_PATH mpi_lib)
file(REAL_PATH "${mpi_lib}" mpi_lib)

# Distributions rename Open MPI's folder of components, so ask for it where that is possible.
set(mpi_components "${mpi_lib}/openmpi")
cmake_path(GET MPI_C_COMPILER PARENT_PATH mpi_bin)
execute_process(COMMAND "${mpi_bin}/ompi_info" --parsable --path pkglibdir
                OUTPUT_VARIABLE answer ERROR_QUIET)
if(NOT CMAKE_CROSSCOMPILING AND answer MATCHES "path:pkglibdir:([^\n]+)")
  get_filename_component(mpi_components "${CMAKE_MATCH_1}" REALPATH)
endif()

# Open MPI finds a component in another folder only if mv2_run or activation names that.
file(RELATIVE_PATH MV2_COMPONENT_DIR "${real_prefix}" "${mpi_components}")
if(NOT MV2_COMPONENT_DIR MATCHES "^lib")
  set(MV2_COMPONENT_DIR lib/mv2/openmpi)
  set(MV2_OWN_COMPONENT_DIR ${MV2_COMPONENT_DIR})
  message(STATUS "Open MPI is in ${mpi_lib}, outside ${CMAKE_INSTALL_PREFIX}: "
                 "MPI programs will need mv2_run or activation")
endif()

set(MV2_COMPONENT_RPATH "")
foreach(folder IN ITEMS "${mpi_lib}" "${ucx_lib}")
  cmake_path(IS_PREFIX real_prefix "${folder}" is_inside)
  if(is_inside)
    file(RELATIVE_PATH folder "${real_prefix}/${MV2_COMPONENT_DIR}" "${folder}")
    set(folder "$ORIGIN/${folder}")
  endif()
  list(APPEND MV2_COMPONENT_RPATH "${folder}")
endforeach()
