add_executable(bench_offline offline.c)
target_link_libraries(bench_offline PRIVATE clstamp_trace)
target_compile_definitions(bench_offline PRIVATE CLSTAMP_PROGRAM="$<TARGET_FILE:clstamp>")
add_dependencies(bench_offline clstamp)
