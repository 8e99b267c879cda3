{
  global: InitializeInjectionNvtx2;
  local: *;
};
