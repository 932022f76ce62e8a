clstamp_sources(sources *.c)
add_library(mock_icd MODULE ${sources})
target_link_libraries(mock_icd PRIVATE clstamp_common)
add_dependencies(utest_run mock_icd)
