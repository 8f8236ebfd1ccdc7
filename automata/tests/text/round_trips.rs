//! What is written reads back as the same automaton or tree, whatever the names.

use std::io::Write;
use std::process::{Command, Stdio};

use arboracle_automata::format::{self, ErrorKind, Format};
use arboracle_automata::generate::{Spec, generate};
use arboracle_automata::samples::{self, Labels};
use arboracle_automata::{Alphabet, Dfta, Forest, Label, Reference, draw, yields};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{accepts, are_equivalent, load, target};

const NAMES: [&str; 34] = [
    "<tab>", "a\"b", "x->y", "\\", "\\n", "\t", "a\nb", "a b", ".", "a.", "ε", "□", "#", "%", "(*", "[0,1]",
    "[", "{", "f:2", "xs:int", "States", "Final", "q0", "3", "-", "ü", "a,b", ";", "^3", "symbols", "label",
    "__start0", "start", "&amp;",
];

/// Seeded automata of dimensions 1 to 4 with awkward names and an unused symbol, empty and full ones among them.
fn automata() -> impl Iterator<Item = Dfta> {
    (0..400).map(|seed| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let dimension = 1 + (seed % 4) as u8;
        let ranks = if dimension == 1 { vec![1; 3] } else { vec![0, 0, 1, rng.random_range(2..=4)] };
        let spec = Spec { dimension, states: rng.random_range(1..=3), ranks, transitions: None };
        let plain = generate(&spec, &mut rng).unwrap();
        let mut names = NAMES.choose_multiple(&mut rng, 5);
        let mut alphabet = Alphabet::new(dimension);
        for symbol in plain.alphabet().symbols().skip(alphabet.hidden_nodes()) {
            let marks = if dimension > 2 && symbol.0 == 1 { vec![3] } else { Vec::new() };
            let shape = plain.alphabet().label(symbol).shape.clone();
            alphabet.add(Label { name: names.next().unwrap().to_string(), marks, shape });
        }
        alphabet.add(Label::ranked(*names.next().unwrap(), 1));
        let mut dfta = Dfta::new(alphabet);
        let fixed = [None, None, None, Some(false), Some(true)][rng.random_range(0..5)];
        plain.states().for_each(|state| _ = dfta.add_state(fixed.unwrap_or(plain.is_accepting(state))));
        plain.rules().for_each(|rule| _ = dfta.set(rule.symbol, rule.children, rule.destination));
        dfta.minimise()
    })
}

#[test]
fn automata_survive_each_format_that_holds_them() {
    for dfta in automata() {
        let own = [Some(Format::Dot), Some(Format::Timbuk), None, None]
            [usize::from(dfta.alphabet().dimension()) - 1];
        for format in [Format::Fta, Format::Json].into_iter().chain(own) {
            let text = format::write_automaton(&dfta, format).unwrap();
            let back =
                format::parse_automaton("x", &text, None).unwrap_or_else(|error| panic!("{error}\n{text}"));
            assert!(are_equivalent(&dfta, &back) && back.alphabet().len() == dfta.alphabet().len(), "{text}");
            // DOT numbers its letters as its edges meet them.
            assert!(
                format == Format::Dot || back.alphabet() == dfta.alphabet() && back.rules().eq(dfta.rules())
            );
        }
    }
}

#[test]
fn a_word_automaton_survives_its_drawing() {
    for dfta in automata().filter(|dfta| dfta.alphabet().dimension() == 1) {
        let text = draw::automaton(&dfta);
        assert!(are_equivalent(&dfta, &load(&text)), "{text}");
    }
}

#[test]
fn trees_survive_as_terms() {
    for dfta in automata().filter(|dfta| dfta.state_count() > 0) {
        let alphabet = dfta.alphabet().clone();
        let mut sample = samples::random(&Reference::new(dfta), 1, 0..10, Labels::Both).unwrap();
        for (tree, _) in sample.examples {
            let text = format::write_term(&alphabet, &sample.forest, tree).unwrap();
            assert_eq!(format::parse_term(&text, &alphabet, &mut sample.forest), Ok(tree), "{text}");
        }
    }
}

#[test]
fn timbuk_takes_words_as_unary_trees_and_refuses_shapes() {
    let unary = load(&format::write_automaton(&target("tomita-2"), Format::Timbuk).unwrap());
    assert!(accepts(&unary, "0(1(start))") && !accepts(&unary, "1(0(start))"));
    assert_eq!(
        format::write_automaton(&target("copy"), Format::Timbuk).unwrap_err().kind,
        ErrorKind::Unsupported
    );
}

#[test]
fn a_drawing_of_trees_is_not_taken_for_a_word_automaton() {
    assert!(format::parse_automaton("x.dot", &draw::automaton(&target("well-typed")), None).is_err());
}

/// The texts that Graphviz lays out for some graphs.
fn laid_out(graphs: &str) -> Vec<String> {
    let mut dot = Command::new("dot");
    let dot = dot.arg("-Tsvg").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut dot = dot.spawn().expect("Graphviz is installed");
    let mut input = dot.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || input.write_all(graphs.as_bytes()).unwrap());
        dot.wait_with_output().unwrap()
    });
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let svg = String::from_utf8(output.stdout).unwrap();
    svg.lines()
        .filter_map(|line| Some(line.strip_suffix("</text>")?.rsplit_once('>')?.1.to_owned()))
        .collect()
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_accepts_every_drawing_and_shows_names_as_text() {
    let mut graphs: String = automata()
        .filter(|dfta| dfta.rule_count() < 30)
        .take(60)
        .map(|dfta| draw::automaton(&dfta) + &draw::picture(&dfta, &[]))
        .collect();
    let (dfta, mut forest) = (target("www"), Forest::new());
    let tree =
        format::parse_term("z[s,s,a,z[s,s,b,z,s^3,b,s^4,b,s^3],a,s,a,s^3]", dfta.alphabet(), &mut forest)
            .unwrap();
    graphs.extend(
        (1..=4).map(|dimension| yields::of(dfta.alphabet(), &forest, tree, dimension).unwrap().draw()),
    );
    assert!(laid_out(&graphs).contains(&"s^4".to_owned()));

    let letters = Dfta::new(Alphabet::words(["<tab>", "a\"b", "x->y", "\\", "\\N", "&lt;"]));
    let texts = laid_out(&format::write_automaton(&letters, Format::Dot).unwrap());
    for expected in ["&lt;tab&gt;", "a&quot;b", "x&#45;&gt;y", "&amp;lt;", "\\", "\\N"] {
        assert!(texts.iter().any(|text| text == expected), "{expected} in {texts:?}");
    }
}
