//! What a report says of an output that is wrong.
