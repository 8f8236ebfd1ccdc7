//! Sample files.

use std::sync::Arc;

use arboracle_automata::Alphabet;
use arboracle_automata::format::{self, ErrorKind, SampleAlphabet, SampleFile};

use crate::support::resaved;

/// The labelled rows, then the others, each with its sign.
fn rows(file: &SampleFile) -> Vec<String> {
    let labelled = file.sample.examples.iter().map(|&(tree, member)| (if member { '+' } else { '-' }, tree));
    let rows = labelled.chain(file.unlabelled.iter().map(|&tree| ('?', tree)));
    rows.map(|(sign, tree)| {
        format!("{sign}{}", format::write_term(&file.alphabet, &file.sample.forest, tree).unwrap())
    })
    .collect()
}

fn assert_reads(text: &str, dimension: u8, expected: &[&str]) {
    for saved in resaved(text).iter().map(String::as_str).chain([text]) {
        let file = format::parse_sample(saved, SampleAlphabet::Own).unwrap();
        assert_eq!(rows(&file), expected, "{saved}");
        assert_eq!(file.alphabet.dimension(), dimension);
    }
}

#[test]
fn abbadingo_keeps_the_empty_word_and_leaves_minus_one_unlabelled() {
    assert_reads("2 2\n1 0\n0 1 1\n", 1, &["+ε", "-1"]);
    assert_reads("3 2:0\n-1 2 1 0\n1 1 1\n1 1 1\n", 1, &["+1", "+1", "?1,0"]);
    assert_reads("1 0\n1 0\n", 1, &["+ε"]);
    assert_reads("1 2\n1 2 go stop\n", 1, &["+go,stop"]);
    let file = format::parse_sample("1 3\n1 1 2", SampleAlphabet::Own).unwrap();
    assert_eq!(*file.alphabet, Alphabet::words(["0", "1", "2"]));
}

#[test]
fn stamina_takes_any_token_for_a_letter() {
    let text = "# note\n+ \n  - a\tbb\n? a\n+ # + ( , )\n";
    assert_reads(text, 1, &["+ε", "-a,bb", r##"+"#",+,"(",",",")""##, "?a"]);
    assert_reads("dimension: 1\n+ open(x) close(x)\n", 1, &[r#"+"open(x)","close(x)""#]);
}

#[test]
fn labelled_words_may_be_spelled_as_terms_are() {
    assert_reads("+ abb\n- ε\n- ()\n", 1, &["+a,b,b", "-ε", r#"-"(",")""#]);
    assert_reads("+ go, stop\n- \"a b\" go\n", 1, &["+go,stop", r#"-"a b",go"#]);
}

#[test]
fn labelled_terms_show_their_dimension() {
    assert_reads("- a\n+ f (a, b) # a pair\n? f[a,a]\n", 2, &["-a", "+f(a,b)", "?f(a,a)"]);
    assert_reads("- g^3\n+ f(3: g(a,\n  b))\n", 3, &["-g^3", "+f(3: g(a,b))"]);
    assert_reads("dimension: 2\n+ leaf\n", 2, &["+leaf"]);
}

#[test]
fn a_known_alphabet_keeps_its_numbers() {
    let known = Arc::new(Alphabet::words(["b", "aa"]));
    let file = format::parse_sample("+ aa\n- c", SampleAlphabet::Extended(&known)).unwrap();
    assert_eq!(*file.alphabet, Alphabet::words(["b", "aa", "c"]));
    let error = format::parse_sample("+ aa\n- c", SampleAlphabet::Fixed(&known)).unwrap_err();
    assert_eq!((error.kind, error.place.unwrap().line), (ErrorKind::UnknownSymbol, 2));
}

#[test]
fn faults_name_their_lines() {
    let cases = [
        (
            "+ f(a)\n- a\n\n- f( a )",
            "line 4, column 1: the same example is a member on line 1 and a non-member on line 4",
        ),
        (
            "2 1\n0 0\n1 0",
            "line 3, column 1: the same example is a non-member on line 2 and a member on line 3",
        ),
        ("3 2\n1 0\n0 1 1", "line 1, column 1: the header states 3 rows, and the file has 2"),
        ("1 2\n1 3 0 1", "line 2, column 1: the row states 3 letters and has 2"),
        ("1 2\n2 1 0", "line 2, column 1: expected the label"),
        ("1 2 0 1\n0 0", "line 1, column 1: an Abbadingo header"),
        ("1 2\n1 1 0:0.5", "line 2, column 5: letters with data"),
        ("My words\n+ a b", "line 1, column 1: expected `+`, `-` or `?`"),
        ("+ f(a) b", "line 1, column 8: expected the end of the line"),
        ("# nothing", "line 1, column 10: there is no row"),
    ];
    for (text, expected) in cases {
        let message = format::parse_sample(text, SampleAlphabet::Own).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{text}\n{message}");
    }
}
