# find_package(resmgr) gives these targets:
#   resmgr::resmgr   the shared library
#   resmgr::static   the static one
#   resmgr::vma      compiles the drop-in for VMA into the target that links it; link one of the other two as well
# resmgr_VMA_SOURCE is the drop-in's path, and resmgr_SHADER_DIR the folder of resmgr.glsl.
# Every path is relative to this file, so the prefix can be moved.

get_filename_component(_resmgr_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(resmgr_VMA_SOURCE "${_resmgr_prefix}/share/resmgr/resmgr_vma.cpp")
set(resmgr_SHADER_DIR "${_resmgr_prefix}/share/resmgr")

if(NOT TARGET resmgr::resmgr)
  add_library(resmgr::resmgr SHARED IMPORTED)
  if(WIN32)
    set_target_properties(resmgr::resmgr PROPERTIES
      IMPORTED_LOCATION "${_resmgr_prefix}/bin/resmgr.dll"
      IMPORTED_IMPLIB "${_resmgr_prefix}/lib/libresmgr.dll.a")
  else()
    set_target_properties(resmgr::resmgr PROPERTIES
      IMPORTED_LOCATION "${_resmgr_prefix}/lib/libresmgr.so"
      IMPORTED_SONAME "libresmgr.so")
  endif()

  add_library(resmgr::static STATIC IMPORTED)
  separate_arguments(_resmgr_libs UNIX_COMMAND "@LIBS@")
  set_target_properties(resmgr::static PROPERTIES
    IMPORTED_LOCATION "${_resmgr_prefix}/lib/libresmgr.a"
    INTERFACE_LINK_LIBRARIES "${_resmgr_libs}")

  add_library(resmgr::vma INTERFACE IMPORTED)
  set_target_properties(resmgr::vma PROPERTIES INTERFACE_SOURCES "${resmgr_VMA_SOURCE}")

  set_target_properties(resmgr::resmgr resmgr::static resmgr::vma PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_resmgr_prefix}/include")
endif()

unset(_resmgr_libs)
unset(_resmgr_prefix)
