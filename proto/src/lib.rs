//! The Arboracle gRPC protocol.
