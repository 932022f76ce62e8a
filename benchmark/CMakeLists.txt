set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# `./dev bench` also runs every program that these folders build under a name like bench_SECTION.
# Only hosts/, which the demo needs, can do without the tests' mocks and models.
if(TARGET utest_run)
    clstamp_sources(parts */CMakeLists.txt)
else()
    clstamp_sources(parts hosts/CMakeLists.txt)
endif()

add_custom_target(benchmarks)
foreach(part ${parts})
    get_filename_component(folder ${part} DIRECTORY)
    add_subdirectory(${folder})
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    add_dependencies(benchmarks ${targets})
endforeach()
