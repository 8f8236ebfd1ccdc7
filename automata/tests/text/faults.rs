//! Broken files get an error with a place and a cause, and never a panic.

use std::sync::Arc;

use arboracle_automata::format::{self, ErrorKind, Format, SampleAlphabet};
use arboracle_automata::{Alphabet, Forest};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{accepts, target};

#[test]
fn errors_name_the_file_the_line_the_column_and_the_cause() {
    let cases = [
        ("x.fta", "", "1:1: there is no rule"),
        ("x.fta", "a -> P\r\nf(P,P) F", "2:8: expected `->`"),
        ("x.fta", "a -> P\rä -> Q R", "2:8: expected `;`"),
        ("x.fta", "a -> P", "1:7: no state accepts"),
        ("x.fta", "accepting: p\na -> P", "1:12: the accepting state `p` occurs in no rule"),
        ("x.fta", "symbols: a\nb -> F", "2:1: unknown symbol `b`"),
        ("x.fta", "f(P) -> F\nf(3: P) -> F", "2:2: a tree of dimension 2 has no successors in dimension 3"),
        ("x.fta", "f(g(P)) -> F", "1:3: the children in a rule are states"),
        ("x.fta", "dimension: 300", "1:12: the dimension is 300"),
        ("x.fta", "final: F", "1:1: expected a rule, `dimension:`"),
        ("x.timbuk", "My automaton\nOps a:0", "1:1: expected a Timbuk section"),
        ("x.timbuk", "Ops f:4000000000", "1:5: symbol `f` has 4000000000 children"),
        ("x.timbuk", "Ops a:0\nFinal States q", "2:15: expected `Transitions`"),
        ("x.timbuk", "Final States q\nTransitions\nf(q q) -> q", "3:5: expected `,` or `)`"),
        ("x.timbuk", "Final States q\nTransitions\nf(q)\na -> q", "3:5: expected `->`"),
        ("x.timbuk", "Final States q\nTransitions\nf(q) ->\na -> q", "3:8: expected a state"),
        ("x.timbuk", "Final States q\nTransitions\nAutomaton B", "3:1: a second automaton"),
        ("x.dot", "graph { a -- b }", "1:1: expected `digraph`"),
        ("x.dot", "digraph {\n__start0 -> a\n", "3:1: expected `}`"),
        ("x.dot", "digraph {\na [label=\"x]\n}", "2:10: this quote is never closed"),
        ("x.dot", "digraph { a -> b [label=x] }", "1:1: no start state"),
        ("x.dot", "digraph { __start0 -> a\n  a -> b }", "2:3: this edge has no label"),
        (
            "x.dot",
            "digraph { __start0 -> a\nb [shape=doubleoctagon] }",
            "2:1: node `b` is drawn as in a cache",
        ),
        ("x.dot", "digraph { __start0 -> a\nb [style=dashed] }", "2:1: node `b` is drawn as in a cache"),
        (
            "x.dot",
            "digraph { __start0 -> a; a -> a [label=\"in/out\"] }",
            "1:1: no state accepts and every label",
        ),
        ("x.txt", "2 2\n1 0\n0 1 1", " this is a sample"),
        ("x.json", "{\n\"dimension\": }", "2:14: expected value"),
    ];
    for (name, text, expected) in cases {
        let message = format::parse_automaton(name, text, None).unwrap_err().to_string();
        assert!(message.starts_with(&format!("{name}:{expected}")), "{text}\n{message}");
    }
}

#[test]
fn a_hypothesis_is_deterministic_and_keeps_to_its_alphabet() {
    let alphabet = Arc::new(Alphabet::terms([("a", 0), ("f", 2)]));
    let parse = |text| format::parse_hypothesis(text, &alphabet);
    let unminimised = parse("a -> P; f(P,P) -> F; f(F,F) -> Unused; a -> P").unwrap();
    assert!(unminimised.state_count() == 3 && accepts(&unminimised, "f(a,a)"));
    assert_eq!(parse("").unwrap().state_count(), 0);
    let clash = parse("a -> P\nf(P,P) -> F\nf(P,P) -> P").unwrap_err();
    assert_eq!((clash.kind, clash.place.unwrap().line), (ErrorKind::Nondeterministic, 3));
    assert!(clash.message.contains("line 2"));
    assert_eq!(parse("symbols: b").unwrap_err().kind, ErrorKind::UnknownSymbol);
    assert_eq!(parse("f(P) -> F").unwrap_err().kind, ErrorKind::WrongRank);
    assert_eq!(parse("dimension: 3").unwrap_err().kind, ErrorKind::Syntax);
}

#[test]
fn damaged_texts_cause_no_panic() {
    let mut texts = vec![
        "3 2\n1 0\n0 2 1 0\n-1 1 1\n".to_owned(),
        "+ f(3: a(b,\"c\"))\n- a^3\n".into(),
        "+ a,b\n? ε".into(), "word;label\nab;1\n\"a b\";0 # x\n".into(),
"%{ { %}\n%token <a> B \"b\"\n%%\ns[x]: B { '}' } '\\x41' %prec B | ;".into(),
"digraph { i [shape=point] i -> {a b} -> c [label=\"0-2, \" + \"ε\"] c [peripheries=2] }".into(),
"@NFA-explicit\n%Initial p | q\n%Final !p\np \"a\" q\n".into(),
"<structure><type>fa</type><state id=\"0\"><initial/></state><transition><from>0</from><to>0</to><read>äb</read></transition></structure>".into(),
    ];
    for (name, format) in [
        ("copy", Format::Fta),
        ("tomita-2", Format::Fta),
        ("anbn", Format::Timbuk),
        ("tomita-2", Format::Dot),
        ("anbn", Format::Json),
        ("json", Format::Yacc),
        ("copy", Format::Tag),
    ] {
        texts.push(format::write_automaton(&target(name), format).unwrap());
    }
    texts.extend(["f[g,a,f(3: g(b,f(g^3,b))),a]".into(), ".(.,.(.))".into()]);
    let pieces: Vec<char> = "()[]{}<>,;:^\"\\-.#%*=+ \n\r0123aε→\u{feff}".chars().collect();
    let (mut rng, alphabet) = (ChaCha8Rng::seed_from_u64(1), target("copy").alphabet().clone());
    let mut survivors = 0;
    for _ in 0..30_000 {
        let mut text: Vec<char> = texts.choose(&mut rng).unwrap().chars().collect();
        for _ in 0..rng.random_range(1..=3) {
            let start = rng.random_range(0..=text.len());
            let end = text.len().min(start + [0, 1, 3, 999][rng.random_range(0..4)]);
            text.splice(start..end, pieces.choose(&mut rng).copied());
        }
        let text: String = text.into_iter().collect();
        let results = [
            format::parse_automaton("x", &text, None).is_ok(),
            format::parse_hypothesis(&text, &alphabet).is_ok(),
            format::parse_term(&text, &alphabet, &mut Forest::new()).is_ok(),
            format::parse_sentence(&text, &alphabet).is_ok(),
            format::parse_sample(&text, SampleAlphabet::Own).is_ok(),
            text.parse::<arboracle_automata::Shape>().is_ok(),
        ];
        survivors += usize::from(results.contains(&true));
    }
    assert!((1_000..29_000).contains(&survivors), "{survivors}");
}
