# cmake -DCOMPILER=cc -DHEADERS=include/ballast -DOUTPUT=file -P prototypes.cmake
# Lists each function of the public headers as {"name", "parameters"}, for ballast replay.
set(rows)
foreach(header cublas.h cublas_api.h cublasLt.h cublasXt.h)
  execute_process(COMMAND ${COMPILER} -E -P -DBALLAST_WITHOUT_TOOLKIT ${HEADERS}/${header}
                  OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "[ \n]+" " " text "${text}")
  string(REGEX MATCHALL "cublas[A-Za-z0-9_]+ ?\\([^()]*\\)" functions "${text}")
  list(TRANSFORM functions REPLACE "^([^ (]+) ?\\((.*)\\)" "{\"\\1\", \"\\2\"},\n")
  list(APPEND rows ${functions})
endforeach()
list(REMOVE_DUPLICATES rows)
list(SORT rows)
list(JOIN rows "" rows)
file(WRITE ${OUTPUT} "${rows}")
