cmake_minimum_required(VERSION 3.25)
project(mv2 VERSION 0.1.0 DESCRIPTION "MVAPICH2's collectives as a UCC team layer" LANGUAGES C)

option(MV2_WERROR "Treat compiler warnings as errors" OFF)
set(MV2_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${MV2_WERROR})

# Installed files find the prefix's own libraries from bin and lib/ucc, and others by full path.
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib $ORIGIN/..)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include_directories(src)
add_compile_definitions(_GNU_SOURCE MV2_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wvla -Wformat=2 -Wstrict-prototypes
                    -Wmissing-prototypes)
if(MV2_SANITIZE)
  add_compile_options(-fsanitize=${MV2_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${MV2_SANITIZE})
endif()

find_package(ucx REQUIRED)
find_package(ucc REQUIRED)
find_package(Threads REQUIRED)

foreach(module base plan algos select transport engine ucc_tl tools)
  add_subdirectory(src/${module})
endforeach()
add_subdirectory(packaging)

# mv2 itself needs no MPI.
find_package(MPI COMPONENTS C)
if(MPI_FOUND)
  add_subdirectory(bench/cluster)
  add_subdirectory(bench/node)
  add_subdirectory(examples)
endif()

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()
