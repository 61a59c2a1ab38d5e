foreach(name cluster default reproducible stampede)
  set(rules ${PROJECT_SOURCE_DIR}/tuning/${name})
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/${name}_rules.c)
  add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${rules} -DOUTPUT=${embedded} -DSYMBOL=mv2_${name}_rules
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS ${rules} embed.cmake
    VERBATIM)
  list(APPEND embedded_sources ${embedded})
endforeach()

add_library(mv2_select STATIC
  dead_rules.c
  describe.c
  fit.c
  keys.c
  layer.c
  lines.c
  parse_file.c
  parse_rule.c
  parse_tune.c
  select.c
  tuning.c
  words.c
  ${embedded_sources})
target_link_libraries(mv2_select PUBLIC mv2_algos)
