{
  global: omnitrace_*; rocprofsys_*;
  local: *;
};
