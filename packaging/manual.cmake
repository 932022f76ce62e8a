# Writes clstamp.1 from clstamp.1.in and the --help of CLSTAMP and COMPILER.

# Appends to COMMANDS a subsection with what the command line in ARGN prints.
function(add_help title)
    execute_process(COMMAND ${ARGN} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\\" "\\e" help "${help}")
    string(REPLACE "-" "\\-" help "${help}")
    string(REPLACE "'" "\\(aq" help "${help}")
    string(REPLACE "\n." "\n\\&." help "${help}")
    string(REGEX REPLACE "^[Uu]sage: ([^\n]*)" "\\\\fB\\1\\\\fR" help "${help}")
    set(COMMANDS "${COMMANDS}.SS ${title}\n.nf\n${help}.fi\n" PARENT_SCOPE)
endfunction()

execute_process(COMMAND ${CLSTAMP} --help OUTPUT_VARIABLE overview COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\n  [a-z]+" names "${overview}")
list(TRANSFORM names STRIP)
foreach(name ${names})
    add_help(${name} ${CLSTAMP} ${name})
endforeach()
add_help("clstamp\\-cc" ${COMPILER})
string(STRIP "${COMMANDS}" COMMANDS)
configure_file(${CMAKE_CURRENT_LIST_DIR}/clstamp.1.in clstamp.1 @ONLY)
file(TOUCH clstamp.1)
