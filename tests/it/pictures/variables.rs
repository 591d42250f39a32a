//! What pictures of the variables say.
