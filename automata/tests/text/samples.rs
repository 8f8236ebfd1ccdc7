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
fn one_odd_row_does_not_turn_words_into_letters() {
    assert_reads("+ xy # a pair\n- x\n+ # nothing\n", 1, &["+x,y", "-x", "+ε"]);
    assert_reads("+ \"xy\"\n- \"\"\n- y\n", 1, &["+x,y", "-ε", "-y"]);
    let known = Arc::new(Alphabet::words(["x", "y"]));
    for (text, line) in
        [("+ xy\n- x y x", 2), ("+ xy\n- x,y,x", 2), ("+ x y\n- x y x # odd", 2), ("+ xy\n- \"x y x\"", 2)]
    {
        let error = format::parse_sample(text, SampleAlphabet::Own).unwrap_err();
        assert!(error.place.unwrap().line == line && error.message.contains("--letters"), "{text}\n{error}");
        assert_eq!(
            rows(&format::parse_sample(text, SampleAlphabet::Fixed(&known)).unwrap()),
            ["+x,y", "-x,y,x"],
            "{text}"
        );
    }
    assert!(format::parse_sample("+ xy\n+ xyxy\n- xyx\n+ xy xy", SampleAlphabet::Own).is_err());
    assert_reads("+ go stop\n- go\n", 1, &["+go,stop", "-go"]);
}

#[test]
fn a_table_has_a_column_of_examples_and_one_of_labels() {
    for text in [
        "word,label\n,1\nxy,1\ny,0\n",
        "My words\n\nLabel;String;Note\nTRUE;;empty\nTRUE;\"xy\";\n;;\nFALSE;y;\n",
        "\t+\nxy\t+\ny\t-\n",
        "Wort,Klasse\n,1\nxy,1\ny,-1\n",
    ] {
        let file = format::parse_sample(text, SampleAlphabet::Own).unwrap();
        assert_eq!(rows(&file), ["+ε", "+x,y", "-y"], "{text}");
    }
    assert_reads(",#a,1\n,a,0\n", 1, &[r##"+"#",a"##, "-a"]);
    assert_reads("101\t1\n00\t0\n1\t1\n", 1, &["+1,0,1", "-0,0", "+1"]);
    assert_reads("term,label\n\"f(a,a)\",yes\na,no\nb,?\n", 2, &["+f(a,a)", "-a", "?b"]);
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
        ("2 2\n1 1 0\n0 2 1 2", "line 3, column 7: the header states an alphabet of 2 letters"),
        ("+ f(a)\n- f(a\n+ a", "line 2, column 6: expected `,` or `)`"),
        ("word,label\nab,1\n\n# note\nba,maybe", "line 5, column 1: expected a label"),
        ("word,label\r\nab,1\r\n\r\nab,0", "line 4, column 1: the same example is a member on line 2"),
        ("ab\tNaN\nba\t1\nb\t0", "line 1, column 1: expected a label"),
        ("1,0\n0,0", "line 2, column 1: either column could hold the labels"),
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
