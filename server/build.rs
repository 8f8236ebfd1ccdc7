//! Rebuilds the crate when a file that it embeds is added or changed.

fn main() {
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=targets");
}
