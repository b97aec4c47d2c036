// Gives PyTorch's CPU tensors the cache of freed memory.
#ifndef OSM_PYTHON_TORCH_ALLOCATOR_H
#define OSM_PYTHON_TORCH_ALLOCATOR_H

namespace binding::torch {

// Tensors may outlive either setting. Does nothing if the program has an allocator or a malloc of its own.
void lend_cache(bool lends);

} // namespace binding::torch

#endif
