add_library(mv2_base STATIC bytes.c error.c layout.c place.c)
add_library(mv2_json STATIC json.c)
add_library(mv2_log STATIC log.c)
