//! Why an output is wrong, where no other finding says.
