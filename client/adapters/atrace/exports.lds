{
  global: Atrace*;
  local: *;
};
