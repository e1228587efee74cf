file(GLOB face_sources CONFIGURE_DEPENDS v2/*.c legacy/*.c)
add_library(face_objects OBJECT ${face_sources})
target_link_libraries(face_objects PRIVATE ballast_headers)
target_compile_definitions(face_objects PRIVATE BALLAST_WITHOUT_TOOLKIT)

# face(<soname> <version>) links the same exports as lib/ballast/libcublas.so.<soname>.
# <version> initialises a face_version.
function(face soname version)
  configure_file(version.c.in version_${soname}.c @ONLY)
  configure_file(face.map.in face_${soname}.map @ONLY)
  set(target cublas_${soname})
  add_library(${target} SHARED version_${soname}.c $<TARGET_OBJECTS:face_objects>)
  target_link_libraries(${target} PUBLIC ballast PRIVATE ballast_headers)
  target_link_options(${target} PRIVATE LINKER:--no-undefined
                      LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/face_${soname}.map)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME cublas SUFFIX .so.${soname} INSTALL_RPATH $ORIGIN/..
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ballast)
  install(TARGETS ${target} DESTINATION lib/ballast)
  set_property(GLOBAL APPEND PROPERTY BALLAST_SONAMES ${soname})
endfunction()

face(13 "13, 1, 0, 130100, 13000")
face(12 "12, 9, 1, 120901, 12090")
face(11 "11, 11, 3, 111103, 11080")
face(10 "10, 2, 2, 10202, 10020")
face(9.2 "9, 2, 0, 9020, 9020")
face(9.1 "9, 1, 0, 9010, 9010")

# For -lcublas.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ballast)
file(CREATE_LINK libcublas.so.13 ${PROJECT_BINARY_DIR}/lib/ballast/libcublas.so SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/lib/ballast/libcublas.so DESTINATION lib/ballast)
