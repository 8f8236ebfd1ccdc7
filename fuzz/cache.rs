//! The file in which `learn --cache` keeps a program's answers, with and without a header that fits.
#![no_main]

use std::sync::LazyLock;

use arboracle_automata::texts::Templates;
use arboracle_client::{Program, ProgramOptions};
use tokio::runtime::Runtime;
use tokio::signal::unix::{SignalKind, signal};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Runtime::new().unwrap();
    // Rust's own `main` ignores this signal, which a program that reads no input causes. libFuzzer's does not.
    runtime.block_on(async { signal(SignalKind::pipe()).map(drop) }).unwrap();
    runtime
});
static HEADER: LazyLock<Vec<u8>> = LazyLock::new(|| open(&[]));

/// Opens a cache with these bytes, and gives what it then holds.
fn open(bytes: &[u8]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut options = ProgramOptions::new("true", [""; 0]);
    options.cache = Some(file.path().into());
    RUNTIME.block_on(async { drop(Program::start(Templates::letters(&["a"], "").unwrap(), options).await) });
    std::fs::read(&file).unwrap()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    open(bytes);
    let whole = [&HEADER, bytes].concat();
    assert!(whole.starts_with(&open(&whole)), "opening a cache may cut its end, and nothing else");
});
