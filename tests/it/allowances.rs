//! Allowing and denying findings, and the reports that CI reads.
