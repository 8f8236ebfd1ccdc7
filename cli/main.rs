//! The `arboracle` command.

fn main() {}
