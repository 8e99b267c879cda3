# find_package(tracer) defines tracer::tracer (shared) and tracer::static.
if(NOT TARGET tracer::tracer)
  get_filename_component(_tracer_lib "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_tracer_lib "${_tracer_lib}/../.." ABSOLUTE)
  # The libraries are in PREFIX/lib, or in PREFIX/lib/ARCHITECTURE.
  string(REGEX REPLACE "/lib(/[^/]+-linux-[^/]+)?$" "/include" _tracer_include "${_tracer_lib}")

  add_library(tracer::tracer SHARED IMPORTED)
  set_target_properties(tracer::tracer PROPERTIES
    IMPORTED_LOCATION "${_tracer_lib}/libtracer.so.1"
    IMPORTED_SONAME libtracer.so.1
    INTERFACE_INCLUDE_DIRECTORIES "${_tracer_include}")

  add_library(tracer::static STATIC IMPORTED)
  set_target_properties(tracer::static PROPERTIES
    IMPORTED_LOCATION "${_tracer_lib}/libtracer.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_tracer_include}")

  unset(_tracer_lib)
  unset(_tracer_include)
endif()
