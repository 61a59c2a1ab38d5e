add_library(mv2_base STATIC error.c)
