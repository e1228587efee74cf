function(face_objects name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name}_objects OBJECT ${sources})
  target_link_libraries(${name}_objects PRIVATE ballast_headers)
endfunction()
face_objects(cublas v2/*.c legacy/*.c xt/*.c)
face_objects(cublasLt lt/*.c)

# faces(<major> <version> <name>...) links each name's exports as lib/ballast/lib<name>.so.<major>.
# <version> initialises a face_version.
function(faces major version)
  if(major EQUAL 13)
    set(export EXPORT Ballast)
  endif()
  foreach(name IN LISTS ARGN)
    set(target ${name}_${major})
    configure_file(face.map.in ${target}.map @ONLY)
    configure_file(version.c.in ${target}_version.c @ONLY)
    add_library(${target} SHARED ${target}_version.c $<TARGET_OBJECTS:${name}_objects>)
    target_link_libraries(${target} PUBLIC ballast PRIVATE ballast_headers)
    # The engine keeps the names of recent calls, so a face is never unloaded.
    target_link_options(${target} PRIVATE ${never_unloaded}
                        LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    if(WIN32)
      set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}64_${major})
      install(TARGETS ${target} RUNTIME DESTINATION .)
    else()
      set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${major} EXPORT_NAME ${name}
                            INSTALL_RPATH "$ORIGIN/..;$ORIGIN" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ballast)
      install(TARGETS ${target} ${export} DESTINATION lib/ballast)
    endif()
    set_property(GLOBAL APPEND PROPERTY BALLAST_MAJORS_${name} ${major})
    set_property(GLOBAL APPEND PROPERTY BALLAST_FACES ${target})
  endforeach()
  # As with NVIDIA's, a program that links only cuBLAS finds cuBLASLt's names too.
  if(TARGET cublas_${major} AND TARGET cublasLt_${major} AND NOT WIN32)
    target_link_libraries(cublas_${major} PRIVATE -Wl,--no-as-needed cublasLt_${major})
  endif()
endfunction()

# Clients make grouped products on Hopper from cuBLASLt 13.4, and in FP8 from 13.5.
faces(13 "13, 5, 0, 130500, 13000" cublasLt)
faces(13 "13, 1, 0, 130100, 13000" cublas)
faces(12 "12, 9, 1, 120901, 12090" cublas cublasLt)
faces(11 "11, 11, 3, 111103, 11080" cublas cublasLt)
if(WIN32)
  return()
endif()
faces(10 "10, 2, 2, 10202, 10020" cublas)
faces(9.2 "9, 2, 0, 9020, 9020" cublas)
faces(9.1 "9, 1, 0, 9010, 9010" cublas)

# For -lcublas and -lcublasLt.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ballast)
foreach(name cublas cublasLt)
  file(CREATE_LINK lib${name}.so.13 ${PROJECT_BINARY_DIR}/lib/ballast/lib${name}.so SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/lib/ballast/lib${name}.so DESTINATION lib/ballast)
endforeach()

add_library(host_blas MODULE blas/level3.c blas/own_blas.c)
target_link_libraries(host_blas PRIVATE ballast ballast_headers ${CMAKE_DL_LIBS})
set_target_properties(host_blas PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN/..
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ballast)
install(TARGETS host_blas DESTINATION lib/ballast)
