# Writes the text file INPUT as the C string SYMBOL, into OUTPUT.
file(READ ${INPUT} digits HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${digits}")
string(REPLACE "'\\x0a'," "'\\n',\n" characters "${characters}")
file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = {\n${characters}0};\n")
