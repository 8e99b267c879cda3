{
  global: tracer_attach_level_zero; zeGetGlobalProcAddrTable; zetTracer*;
  local: *;
};
