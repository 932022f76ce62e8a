target_sources(utest_run PRIVATE scene.cpp)
add_dependencies(utest_run clstamp clstamp-cc clstamp_layer run_kernel)
