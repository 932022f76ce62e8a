# Writes the bytes of INPUT to OUTPUT as a C array called SYMBOL; see clstamp_embed().
file(READ ${INPUT} hex HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
file(WRITE ${OUTPUT} "#include <stddef.h>\nconst char ${SYMBOL}[] = { ${bytes} 0 };\n"
                     "const size_t ${SYMBOL}_size = sizeof(${SYMBOL}) - 1;\n")
