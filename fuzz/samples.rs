//! Files of examples, and terms. A term that is read must come back the same from its text.
#![no_main]

use arboracle_automata::Forest;
use arboracle_automata::format::{self, SampleAlphabet};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = format::parse_sample(text, SampleAlphabet::Own);
    let mut forest = Forest::new();
    if let Ok((alphabet, tree)) = format::parse_lone_term(text, &mut forest) {
        let written = format::write_term(&alphabet, &forest, tree).unwrap();
        assert_eq!(format::parse_term(&written, &alphabet, &mut forest).unwrap(), tree, "{written}");
    }
});
