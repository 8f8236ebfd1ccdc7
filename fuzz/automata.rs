//! Every format of automata. What is read must come back the same from the two formats that hold any automaton.
#![no_main]

use arboracle_automata::format::{self, Format};
use arboracle_automata::{compare, on_one_alphabet};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for format in Format::names().map(Format::from_name).chain([None]) {
        let Ok(read) = format::parse_automaton("fuzz", text, format) else { continue };
        for exact in [Format::Fta, Format::Json] {
            let Ok(written) = format::write_automaton(&read, exact) else { continue };
            let back = format::parse_automaton("written", &written, Some(exact)).unwrap();
            let (read, back) = on_one_alphabet(&read, &back).unwrap();
            assert!(matches!(compare(&read, &back), Ok(None)), "{written}");
        }
    }
});
