//! Short ways to load automata and to ask about them.

use arboracle_automata::{Dfta, Forest, compare, format, on_one_alphabet};

pub const TARGETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../server/targets");

pub fn target(name: &str) -> Dfta {
    let mut paths = std::fs::read_dir(TARGETS).unwrap().map(|entry| entry.unwrap().path());
    format::read_automaton(paths.find(|path| path.file_stem().unwrap() == name).unwrap()).unwrap()
}

/// An automaton in whichever format its content shows.
pub fn load(text: &str) -> Dfta {
    format::parse_automaton("input", text, None).unwrap()
}

pub fn accepts(dfta: &Dfta, term: &str) -> bool {
    let mut forest = Forest::new();
    let tree = format::parse_term(term, dfta.alphabet(), &mut forest).unwrap();
    dfta.accepts(&forest, tree)
}

/// All words of up to `longest` letters, the shorter first and then in the order of `letters`.
pub fn words(letters: &str, longest: usize) -> Vec<String> {
    let longer = |words: &Vec<String>| {
        Some(words.iter().flat_map(|word| letters.chars().map(move |c| format!("{word}{c}"))).collect())
    };
    std::iter::successors(Some(vec![String::new()]), longer).take(longest + 1).flatten().collect()
}

pub fn are_equivalent(one: &Dfta, other: &Dfta) -> bool {
    let (one, other) = on_one_alphabet(one, other).unwrap();
    compare(&one, &other).unwrap().is_none()
}

/// A text as editors on other systems save it.
pub fn resaved(text: &str) -> [String; 5] {
    let ends = ["\r\n", "\r", " \t\n\n"].map(|end| text.replace('\n', end));
    let [crlf, cr, padded] = ends;
    [crlf, cr, padded, format!("\u{feff}{text}"), text.trim_end().to_owned()]
}

/// Asserts that each text, however it is saved, has the language of `expected`.
pub fn assert_all_mean(expected: &str, texts: &[&str]) {
    for text in texts {
        for saved in resaved(text).iter().map(String::as_str).chain([*text]) {
            assert!(are_equivalent(&load(saved), &load(expected)), "{saved}");
        }
    }
}
