# Makes SOURCE from TEMPLATE, with the text of the file PTX in it.
file(READ ${PTX} ptx)
# The assembler drops the functions that a kernel does not use only if nothing else could call them.
string(REPLACE ".visible .func" ".func" ptx "${ptx}")
configure_file(${TEMPLATE} ${SOURCE} @ONLY)
