TRACER_1 {
  global: tracer_*;
  local: *;
};
