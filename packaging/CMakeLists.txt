foreach(event activate deactivate)
  install(FILES ${event}.sh DESTINATION etc/conda/${event}.d RENAME mv2.sh)
endforeach()
