{
  global: clGetLayerInfo; clInitLayer;
  local: *;
};
