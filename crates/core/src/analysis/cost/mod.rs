//! What each line of a kernel costs, in counts from a model of a GPU.
