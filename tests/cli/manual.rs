//! The manual's Rust examples, which must not drift from the libraries.

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The files with this extension in some folders of the repository, at any depth.
fn files(folders: &[&str], extension: &str) -> Vec<PathBuf> {
    let mut pending: Vec<PathBuf> = folders.iter().map(|folder| Path::new(ROOT).join(folder)).collect();
    let mut found = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|own| own == extension) {
            found.push(path);
        }
    }
    found
}

/// Code without its layout and the marks of doc comments, so that an excerpt also matches a doctest.
fn bare(code: &str) -> String {
    code.replace("///", "").replace("//!", "").split_whitespace().collect()
}

#[test]
fn every_rust_example_is_a_doctest_or_an_excerpt_of_code_that_compiles() {
    let sources =
        files(&["automata", "client/src", "client/examples", "client/tests", "server", "tests"], "rs");
    let code: String = sources.iter().map(|path| bare(&fs::read_to_string(path).unwrap())).collect();
    let mut examples = 0;
    for page in files(&["README.md", "docs"], "md") {
        let name = page.strip_prefix(ROOT).unwrap().display().to_string();
        let is_doctest = code
            .split("#[doc=include_str!(\"")
            .skip(1)
            .any(|rest| rest.trim_start_matches("../").starts_with(&name));
        for rest in fs::read_to_string(&page).unwrap().split("```rust").skip(1) {
            let (example, _) = rest.split_once('\n').unwrap().1.split_once("```").unwrap();
            assert!(
                is_doctest || code.contains(&bare(example)),
                "no code holds this example of {name}:\n{example}"
            );
            examples += 1;
        }
    }
    assert!(examples > 0);
}
