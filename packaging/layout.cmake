# Where the plug-in goes. UCC loads components only from the folder `ucc` beside libucc, going by
# the path that libucc was loaded by. So outside UCC's prefix, mv2 installs a shadow of that prefix,
# made of links, and mv2_run loads libucc from there.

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
if(ucc_lib_in_prefix MATCHES "^lib")
  set(MV2_PLUG_IN_DIR ${ucc_lib_in_prefix}/ucc)
  set(CMAKE_INSTALL_RPATH $ORIGIN/../${ucc_lib_in_prefix} $ORIGIN/..)
else()
  set(MV2_SHADOW lib/mv2)
  set(MV2_PLUG_IN_DIR ${MV2_SHADOW}/lib/ucc)
  set(CMAKE_INSTALL_RPATH "${ucc_lib}" "${ucx_lib}")
  message(STATUS "UCC is in ${ucc_lib}, outside ${CMAKE_INSTALL_PREFIX}: programs will need mv2_run")
endif()
