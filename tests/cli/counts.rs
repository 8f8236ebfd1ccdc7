//! The default learner's counts on every bundled target. A fault in its guesses only raises the cost, so no other
//! test would see it.
//!
//! After changing the learner or the targets on purpose, rewrite `counts.csv` and review its diff:
//!
//! ```sh
//! REWRITE_COUNTS=1 cargo test --test cli counts
//! ```

use std::fs;

use crate::support::{arboracle, run};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/counts.csv");
const COLUMNS: [&str; 7] = ["target", "policy", "eq_cost", "mq", "mq_nodes", "eq", "requests"];

/// One line for each bundled target, policy and price.
fn measure() -> Vec<String> {
    let mut lines = Vec::new();
    for policy in ["smallest", "random"] {
        for price in [1, 100] {
            let result =
                run(&mut arboracle(&format!("bench --policy {policy} --eq-cost {price} --json"))).json(0);
            let runs = result["runs"].as_array().unwrap();
            assert_eq!(runs.len(), arboracle_server::bundled::names().count());
            lines.extend(
                runs.iter().map(|run| COLUMNS.map(|name| run[name].to_string().replace('"', "")).join(",")),
            );
        }
    }
    lines.sort();
    lines
}

#[test]
fn the_default_learner_keeps_its_counts() {
    let measured = measure();
    if std::env::var_os("REWRITE_COUNTS").is_some() {
        fs::write(FILE, format!("{}\n{}\n", COLUMNS.join(","), measured.join("\n"))).unwrap();
    }
    let pinned: Vec<String> = fs::read_to_string(FILE).unwrap().lines().skip(1).map(String::from).collect();
    let gone: Vec<_> = pinned.iter().filter(|line| !measured.contains(line)).collect();
    let new: Vec<_> = measured.iter().filter(|line| !pinned.contains(line)).collect();
    assert!(
        gone.is_empty() && new.is_empty(),
        "{COLUMNS:?}\npinned: {gone:#?}\nmeasured: {new:#?}\nIf that is intended, run this test with REWRITE_COUNTS=1."
    );
}
