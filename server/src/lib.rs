//! The Arboracle teacher.
