add_library(ballast_redirect MODULE redirect.c ../cli/run/sonames.c)
target_link_libraries(ballast_redirect PRIVATE ballast_headers ${CMAKE_DL_LIBS})
# It is loaded before any sanitizer can be.
target_compile_options(ballast_redirect PRIVATE -fno-sanitize=all)
target_link_options(ballast_redirect PRIVATE -fno-sanitize=all)
set_target_properties(ballast_redirect PROPERTIES OUTPUT_NAME redirect PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ballast)
install(TARGETS ballast_redirect DESTINATION lib/ballast)
