{
  global: odla_*; tracer_odla_*;
  local: *;
};
