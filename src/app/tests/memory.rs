//! The Lanes and Memory views.
