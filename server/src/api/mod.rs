//! The handlers of the three gRPC services.

pub mod admin;
pub mod board;
pub mod teacher;
