{
  global: InitializeInjection;
  local: *;
};
