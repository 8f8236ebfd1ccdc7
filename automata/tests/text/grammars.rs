//! Grammars in and out, against enumerations of their strings that use no automaton.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use arboracle_automata::format::{self, AutomatonFile, ErrorKind, Format, ReadOptions};
use arboracle_automata::generate::{Spec, generate};
use arboracle_automata::samples::{self, Labels};
use arboracle_automata::{Alphabet, Dfta, Forest, Label, Reference, yields};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{accepts, are_equivalent, load, resaved, target, words};

/// The longest strings that are compared.
const LONGEST: usize = 5;
/// Stands for the foot in the string of an auxiliary tree.
const GAP: char = '*';

type Strings = BTreeSet<String>;

fn read(name: &str, text: &str, labelled: bool) -> Result<AutomatonFile, format::FormatError> {
    let mut options = ReadOptions::default();
    options.labelled = labelled;
    format::parse_file(name, text, None, options)
}

fn combine(lefts: &Strings, rights: &Strings, join: impl Fn(&str, &str) -> String) -> Strings {
    let all = lefts.iter().flat_map(|left| rights.iter().map(|right| join(left, right)));
    all.filter(|string| string.chars().filter(|&c| c != GAP).count() <= LONGEST).collect()
}

fn concatenate(parts: impl Iterator<Item = Strings>) -> Strings {
    parts.fold([String::new()].into(), |sum, part| {
        combine(&sum, &part, |left, right| format!("{left}{right}"))
    })
}

/// The least sets of strings that `derive` adds nothing to.
fn fixed_point<K: Ord + Clone>(
    derive: impl Fn(&BTreeMap<K, Strings>) -> Vec<(K, Strings)>,
) -> BTreeMap<K, Strings> {
    let mut sets = BTreeMap::new();
    loop {
        let before = sets.clone();
        for (key, strings) in derive(&before) {
            sets.entry(key).or_default().extend(strings);
        }
        if sets == before {
            return sets;
        }
    }
}

/// A random context-free grammar over a and b, and its strings.
fn context_free(rng: &mut ChaCha8Rng) -> (String, Strings) {
    let body = |rng: &mut ChaCha8Rng| {
        Vec::from_iter((0..rng.random_range(0..=3)).map(|_| *b"SABab".choose(rng).unwrap() as char))
    };
    let rules =
        Vec::from_iter("SABSABSAB".chars().take(rng.random_range(3..=9)).map(|head| (head, body(rng))));
    let spell =
        |&symbol: &char| if symbol.is_lowercase() { format!(" '{symbol}'") } else { format!(" {symbol}") };
    let text: String = rules
        .iter()
        .map(|(head, body)| format!("{head}:{};\n", String::from_iter(body.iter().map(spell))))
        .collect();
    let mut sets = fixed_point(|sets| {
        let strings = |c: &char| {
            if c.is_lowercase() { [c.to_string()].into() } else { sets.get(c).cloned().unwrap_or_default() }
        };
        rules.iter().map(|(head, body)| (*head, concatenate(body.iter().map(strings)))).collect()
    });
    (format!("%%\n{text}"), sets.remove(&'S').unwrap())
}

enum Node {
    Word(&'static str),
    Substitution(char),
    Foot(char),
    Inner(char, &'static str, Vec<Node>),
}

impl Node {
    fn random(rng: &mut ChaCha8Rng, category: char, depth: usize, foot: Option<char>) -> Self {
        let count = rng.random_range(1..=2 + depth % 2);
        let spine = rng.random_range(0..count);
        let child = |number| match (foot.filter(|_| number == spine), *['S', 'A'].choose(rng).unwrap()) {
            (foot, category) if depth < 2 && rng.random_bool(0.35) => {
                Self::random(rng, category, depth + 1, foot)
            }
            (Some(foot), _) => Self::Foot(foot),
            (None, category) if rng.random_bool(0.2) => Self::Substitution(category),
            (None, _) => Self::Word(["a", "b", "a", "b", ""].choose(rng).unwrap()),
        };
        let children = (0..count).map(child).collect();
        Self::Inner(category, ["", "", "", "@NA", "@NA", "@OA"].choose(rng).unwrap(), children)
    }

    fn text(&self) -> String {
        match self {
            Self::Word(word) => if word.is_empty() { "ε" } else { word }.to_owned(),
            Self::Substitution(category) => format!("{category}!"),
            Self::Foot(category) => format!("{category}*"),
            Self::Inner(category, constraint, children) => {
                format!(
                    "({category}{constraint} {})",
                    Vec::from_iter(children.iter().map(Self::text)).join(" ")
                )
            }
        }
    }

    /// `sets` has the strings of each category's initial trees under `false`, and of its auxiliary ones under `true`.
    fn strings(&self, sets: &BTreeMap<(char, bool), Strings>) -> Strings {
        let of = |key| sets.get(&key).cloned().unwrap_or_default();
        match self {
            Self::Word(word) => [word.to_string()].into(),
            Self::Substitution(category) => of((*category, false)),
            Self::Foot(_) => [GAP.to_string()].into(),
            Self::Inner(category, constraint, children) => {
                let mut around = if *constraint == "@NA" { Strings::new() } else { of((*category, true)) };
                around.extend((*constraint != "@OA").then(|| GAP.to_string()));
                let inside = concatenate(children.iter().map(|child| child.strings(sets)));
                combine(&around, &inside, |around, inside| around.replace(GAP, inside))
            }
        }
    }
}

/// A random tree-adjoining grammar over a and b, and its strings.
fn tree_adjoining(rng: &mut ChaCha8Rng) -> (String, Strings) {
    let kinds = [('S', false), ('S', true), ('A', false), ('A', true), ('S', false), ('S', true)];
    let kinds = &kinds[..rng.random_range(2..=6)];
    let trees = Vec::from_iter(
        kinds.iter().map(|&(root, is_auxiliary)| Node::random(rng, root, 0, is_auxiliary.then_some(root))),
    );
    let text: String = trees.iter().map(|tree| tree.text() + "\n").collect();
    let mut sets = fixed_point(|sets| {
        kinds.iter().zip(&trees).map(|(&kind, tree)| (kind, tree.strings(sets))).collect()
    });
    (format!("start: S\n{text}"), sets.remove(&('S', false)).unwrap())
}

/// The yields of up to `LONGEST` letters, which must be listed in order.
#[track_caller]
fn short_yields(dfta: &Dfta) -> Strings {
    let listing = yields::shortest(dfta, 64);
    let strings = Vec::from_iter(listing.yields.iter().map(|letters| letters.concat()));
    assert!(strings.is_sorted_by_key(|string| (string.len(), string)), "{strings:?}");
    strings.into_iter().filter(|string| string.len() <= LONGEST).collect()
}

/// The strings of up to `LONGEST` letters that parse. Each tree found must be accepted, and have that yield.
fn parsed_strings(dfta: &Dfta) -> Strings {
    let parses = |word: &String| {
        let (letters, mut forest) = (Vec::from_iter(word.matches(|_| true)), Forest::new());
        let Some(tree) = yields::parse(dfta, &letters, &mut forest).unwrap() else { return false };
        assert!(dfta.accepts(&forest, tree));
        assert_eq!(yields::of(dfta.alphabet(), &forest, tree, 1).unwrap().names(), letters);
        true
    };
    words("ab", LONGEST).into_iter().filter(parses).collect()
}

fn check_random_grammars(format: Format, labelled: bool, make: fn(&mut ChaCha8Rng) -> (String, Strings)) {
    let mut strings = 0;
    for seed in 0..300 {
        let (text, expected) = make(&mut ChaCha8Rng::seed_from_u64(seed));
        let dfta = match read("grammar", &text, labelled) {
            Ok(file) => file.automaton,
            Err(error) => {
                assert!(expected.is_empty() && error.message.contains("derives no"), "{text}\n{error}");
                continue;
            }
        };
        assert_eq!(short_yields(&dfta), expected, "{text}");
        assert_eq!(parsed_strings(&dfta), expected, "{text}");
        // A learner finds this same minimal automaton, and knows no names for its states.
        let written = format::write_automaton(&dfta, format).unwrap();
        let back = read("written", &written, labelled).unwrap_or_else(|error| panic!("{error}\n{written}"));
        assert_eq!(short_yields(&back.automaton), expected, "{text}\n{written}");
        assert!(are_equivalent(&dfta, &back.automaton) && back.warnings.is_empty(), "{text}\n{written}");
        strings += expected.len();
    }
    assert!(strings > 500, "{strings}");
}

#[test]
fn random_context_free_grammars_keep_their_strings_and_trees() {
    check_random_grammars(Format::Yacc, false, context_free);
    check_random_grammars(Format::Yacc, true, context_free);
}

#[test]
fn random_tree_adjoining_grammars_keep_their_strings_and_trees() {
    check_random_grammars(Format::Tag, false, tree_adjoining);
}

/// Automata that come from no grammar, over the leaves a, b and ε. In dimension 3, some symbols are marked as feet.
fn random_automaton(seed: u64, dimension: u8) -> Dfta {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let ranks = if dimension == 1 { vec![1, 1] } else { vec![0, 0, 0, 0, 1, 2, 3, 4] };
    let transitions = (dimension > 1).then_some(12);
    let plain = generate(&Spec { dimension, states: 3, ranks, transitions }, &mut rng).unwrap();
    let mut alphabet = Alphabet::new(dimension);
    let labels = plain.alphabet().labels()[alphabet.len()..].iter();
    for (label, name) in
        labels.zip(["a", "b", "", if dimension == 3 { "a" } else { "ε@b" }, "f", "g", "h", "k"])
    {
        let is_marked =
            dimension == 3 && (alphabet.len() == 3 || label.shape.rank() > 0 && rng.random_bool(0.3));
        alphabet.add(Label {
            name: name.into(),
            marks: Vec::from_iter(is_marked.then_some(3)),
            shape: label.shape.clone(),
        });
    }
    let mut dfta = Dfta::new(alphabet);
    plain.states().for_each(|state| _ = dfta.add_state(plain.is_accepting(state)));
    plain.rules().for_each(|rule| _ = dfta.set(rule.symbol, rule.children, rule.destination));
    dfta
}

#[test]
fn any_automaton_is_written_as_a_grammar_with_its_yields() {
    let mut members = 0;
    for (seed, dimension) in (0..80).zip([1, 2, 3, 3].into_iter().cycle()) {
        let dfta = random_automaton(seed, dimension);
        let text =
            format::write_automaton(&dfta, if dimension == 3 { Format::Tag } else { Format::Yacc }).unwrap();
        let (back, expected) = (
            read("written", &text, false).unwrap_or_else(|error| panic!("{error}\n{text}")),
            short_yields(&dfta),
        );
        assert_eq!(short_yields(&back.automaton), expected, "{text}");
        assert!(dimension == 1 || parsed_strings(&dfta) == expected, "{text}");
        // The parser's trees show that no string is too many, and random members that none is missing.
        let sample = samples::random(&Reference::new(dfta.clone()), seed, 0..40, Labels::Members).unwrap();
        let strings = sample
            .examples
            .iter()
            .flat_map(|&(tree, _)| yields::of(dfta.alphabet(), &sample.forest, tree, 1));
        for string in strings.map(|string| string.names().concat()).filter(|string| string.len() <= LONGEST) {
            assert!(expected.contains(&string), "{string}\n{text}");
            members += 1;
        }
    }
    assert!(members > 1_000, "{members}");
}

const CALCULATOR: &str = r#"/* A calculator. */
%{
#include <stdio.h>
#define OPEN {
char *odd = "%}";
%}
%define api.value.type {struct { int n; }}
%token <std::vector<int>> NUM 258 _("number") PLUS "+"
%left "+" '-'
%start lines
%%
sum[result] : sum[left] "+" sum { if (x) { y('}', "}"); } /* } */ }
    | sum PLUS { mid(); } '\n' sum %dprec 1 %merge <pick>
    | '-' sum %prec NEG
    | "number"
    | '(' error ')'
%precedence NEG;
lines: %empty | lines sum ';' ; | junk
junk: error
%%
int main() { %% '
"#;

#[test]
fn a_bison_file_is_read_without_its_code() {
    let expected = load(
        r#"accepting: L; ε -> L; _(L,S,Semi) -> L; NUM -> N; PLUS -> P; - -> M; ";" -> Semi; "\n" -> Line
           _(S,P,S) -> S; _(S,P,Line,S) -> S; _(M,S) -> S; _(N) -> S"#,
    );
    for text in resaved(CALCULATOR).iter().map(String::as_str).chain([CALCULATOR]) {
        let file = read("input", text, false).unwrap();
        assert!(are_equivalent(&file.automaton, &expected) && file.warnings.is_empty(), "{text}");
    }
    assert_eq!(format::description("%token A\n%%\ns: A;"), None);
    let labelled = read("x.y", CALCULATOR, true).unwrap().automaton;
    assert!(accepts(&labelled, r#"lines(ε@lines,sum(-,sum(NUM)),";")"#));
}

#[test]
fn terminals_that_differ_only_in_their_quotes_stay_apart() {
    let dfta = read("x.y", "%token a\n%%\ns: a 'a' \"a\" \"\" 'b';", false).unwrap().automaton;
    assert_eq!(yields::shortest(&dfta, 2).yields, [["a", "'a'", "\"a\"", "\"\"", "b"]]);
    assert!(are_equivalent(&dfta, &load(&format::write_automaton(&dfta, Format::Yacc).unwrap())));
}

#[test]
fn a_tag_file_is_read_as_people_type_it() {
    let clean = load("start: S\n(S NP! (VP (V sleeps)))\n(NP John)\n(VP@NA (Adv often) VP*)\n(NP ε)\n");
    let typed = "# Mine\nStart : S # the root\n(S NP↓\n   (VP (V \"sleeps\")))\n(NP John) (VP@na (Adv often) VP*@NA)\n( NP ɛ )\n";
    for text in resaved(typed).iter().map(String::as_str).chain([typed]) {
        assert!(are_equivalent(&load(text), &clean), "{text}");
    }
    assert_eq!(
        yields::shortest(&clean, 4).strings(),
        ["sleeps", "John sleeps", "often sleeps", "John often sleeps"]
    );
}

#[test]
fn faults_in_grammars_name_their_lines() {
    let cases = [
        ("x.y", "%start t\n%%\ns: 'a';", "1:8: the start `t` has no rule"),
        ("x.y", "%%\ns: 'a'\n | b;", "3:4: `b` derives nothing: it has no rule"),
        ("x.y", "%%\ns: t;\nt: t 'a';", "2:1: `s` derives no string"),
        ("x.y", "%token s\n%%\ns: 'a';", "3:1: `s` is a token"),
        ("x.y", "%%\ns: 'a'*;", "2:7: expected a symbol"),
        ("x.y", "%%\ns: 'a' { f(;\n", "2:8: this code has no `}`"),
        ("x.y", "%%\ns: 'a;\n", "2:4: this quote is not closed"),
        ("x.y", "My grammar\n%%\ns: 'a';", "1:1: expected a declaration, or a rule"),
        ("x.y", "%token A\n%%\n", "3:1: there is no rule"),
        ("x.tag", "(S a)", "1:1: the start is not defined"),
        ("x.tag", "start: T\n(S a)", "1:8: `T!` derives nothing: no initial tree has the root `T`"),
        (
            "x.tag",
            "start: S\n(S a)\n(S b S)",
            "3:6: `S` is a category, but stands as a word: write `S*` for a foot",
        ),
        ("x.tag", "start: S\n(S a)\n(S b T*)", "3:6: a foot has the category of its root"),
        ("x.tag", "start: S\n(S S* S*)", "2:7: a tree has at most one foot"),
        ("x.tag", "start: S\n(S a\n(S b)", "2:1: this tree lacks a `)`"),
        ("x.tag", "start: S\n(S a))", "2:6: expected `start:`, or a tree"),
        ("x.tag", "start: S\n\n(S NP! a)", "3:4: `NP!` derives nothing"),
        ("x.tag", "start: S\n(S (T@OA a))", "2:5: `T@OA` derives nothing: no auxiliary tree"),
        ("x.tag", "start: S\n(S@SA a)", "2:2: expected a category"),
        ("x.tag", "start: S\n(S (T))", "2:5: this node has no children"),
    ];
    for (name, text, expected) in cases {
        let message = read(name, text, false).unwrap_err().to_string();
        assert!(message.starts_with(&format!("{name}:{expected}")), "{text}\n{message}");
    }
    let warnings = |name, text| {
        Vec::from_iter(read(name, text, false).unwrap().warnings.iter().map(ToString::to_string))
    };
    assert!(warnings("x.y", "%%\ns: 'a' | t;\nt: t;")[0].starts_with("x.y:3:1: `t` derives no string"));
    assert!(warnings("x.tag", "start: S\n(S a)\n(S NQ!)")[0].starts_with("x.tag:3:4: `NQ!` derives nothing"));
    assert!(warnings("x.tag", "start: S\n(S (VP a))\n(VP often)")[0].ends_with("is its foot missing?"));
}

#[test]
fn deep_or_wide_grammars_need_no_stack_and_meet_stated_limits() {
    let braces = "{".repeat(300_000) + &"}".repeat(300_000);
    assert!(read("x.y", &format!("%%\ns: 'a' {braces};"), false).is_ok());
    assert_eq!(
        read("x.y", &format!("%%\ns:{};", " 'a'".repeat(1_001)), false).unwrap_err().kind,
        ErrorKind::Limit
    );
    assert_eq!(
        read("x.tag", &format!("start: S\n{}", "(S ".repeat(300_000)), false).unwrap_err().kind,
        ErrorKind::Limit
    );
    let chain: String = (0..30_000).map(|n| format!("n{n}: n{};\n", n + 1)).collect();
    let dfta = read("x.y", &format!("%%\n{chain}n30000: 'a';"), false).unwrap().automaton;
    assert!(yields::parse(&dfta, &["a"], &mut Forest::new()).unwrap().is_some());
    assert_eq!(load(&format::write_automaton(&dfta, Format::Yacc).unwrap()).state_count(), 30_002);
}

#[test]
fn a_bare_epsilon_is_a_leaf_without_a_letter() {
    let dfta = load("ε -> E; a -> A; \"ε\" -> A; f(E,A) -> F; f(F,E) -> F");
    assert_eq!(yields::shortest(&dfta, 5).yields, [["a"], ["ε"]]);
    assert!(accepts(&dfta, "f(ε,\"ε\")") && !accepts(&dfta, "f(\"ε\",ε)"));
    for format in [Format::Fta, Format::Json, Format::Timbuk] {
        assert!(are_equivalent(&dfta, &load(&format::write_automaton(&dfta, format).unwrap())));
    }
    assert_eq!(yields::shortest(&load("Final States q\nTransitions\nε -> q"), 5).yields, [["ε"]]);
    assert_eq!([load("ε -> F"), load("ε -> P; a -> F")].map(|dfta| dfta.alphabet().dimension()), [1, 2]);
}

#[test]
fn written_grammars_have_their_leaves_in_line() {
    let english = format::write_automaton(&target("english"), Format::Tag).unwrap();
    let source = include_str!("../../../server/targets/english.tag");
    let trees = |text| BTreeSet::from_iter(str::lines(text).filter(|line| line.starts_with('(')));
    assert_eq!(trees(&english), trees(source));

    let derivations = load(
        "accepting: q9; S -> q0; VP -> q1; V -> q2; loves -> q3; NP -> q4; John -> q5; Mary -> q5
         aName(3: q4(q5)) -> q8; aLoves(3: q0(q8,q1(q2(q3),q8))) -> q9",
    );
    let expected = "start: S\n(S NP! (VP (V loves) NP!))\n(NP John)\n(NP Mary)\n";
    assert_eq!(format::write_automaton(&derivations, Format::Tag).unwrap(), expected);
    let pairs = "%start a_b\n\n%%\n\na_b\n    : 'a' 'b'\n    | 'a' a_b 'b'\n    ;\n";
    assert_eq!(format::write_automaton(&load("%%\ns: 'a' s 'b' | 'a' 'b';"), Format::Yacc).unwrap(), pairs);
}

#[test]
fn the_empty_language_is_a_grammar_too() {
    for (name, format) in [("anbn", Format::Yacc), ("copy", Format::Tag)] {
        let text = format::write_automaton(&Dfta::new(target(name).alphabet().clone()), format).unwrap();
        assert_eq!(load(&text).state_count(), 0);
    }
    for (name, format) in [("anbn", Format::Tag), ("copy", Format::Yacc), ("www", Format::Tag)] {
        assert_eq!(format::write_automaton(&target(name), format).unwrap_err().kind, ErrorKind::Unsupported);
    }
}

/// Whether a bundled grammar derives a sentence.
fn derives(name: &str, sentence: &str) -> bool {
    let dfta = target(name);
    let words = format::parse_sentence(sentence, dfta.alphabet()).unwrap();
    yields::parse(&dfta, &words, &mut Forest::new()).unwrap().is_some()
}

#[test]
fn the_bundled_json_grammar_agrees_with_a_json_parser() {
    let tokens = [
        ("{", "{"),
        ("}", "}"),
        ("[", "["),
        ("]", "]"),
        (",", ","),
        (":", ":"),
        ("STRING", "\"s\""),
        ("NUMBER", "1"),
    ];
    let (json, mut members) = (target("json"), 0);
    let mut expected = Vec::new();
    for word in words("01234567", 5) {
        let (names, texts): (Vec<_>, Vec<_>) =
            word.bytes().map(|digit| tokens[usize::from(digit - b'0')]).unzip();
        expected.extend(serde_json::from_str::<serde_json::Value>(&texts.join(" ")).is_ok().then_some(names));
    }
    for names in yields::shortest(&json, 200).yields.iter().filter(|names| names.len() <= 5) {
        if names.iter().all(|name| tokens.iter().any(|token| token.0 == *name)) {
            assert!(expected.contains(names), "{names:?}");
            members += 1;
        }
    }
    assert_eq!(members, expected.len());
    assert!(derives("json", "{STRING:[true,false,null]}") && !derives("json", "[NUMBER,]"));
}

#[test]
fn the_bundled_english_grammar_has_questions_with_distant_gaps() {
    assert!(derives("english", "John thinks that the old cat often sleeps with Mary"));
    assert!(derives("english", "who does John think Mary thinks the dog loves"));
    for wrong in ["who does John think Mary loves the dog", "John loves", "who John loves", ""] {
        assert!(!derives("english", wrong), "{wrong}");
    }
    let error = format::parse_sentence("John sleepsMary", target("english").alphabet()).unwrap_err();
    assert_eq!(error.to_string(), "line 1, column 6: the language has no word `sleepsMary`");
}

#[test]
#[ignore = "needs Bison"]
fn bison_accepts_the_grammars_that_are_written() {
    let awkward =
        ["error", "YYEOF", "A", "AB", "'", "\"", "\\", "\n", "\u{1}", "ü", "a b", "%%", "{", "1", "ε"];
    let rules: String = awkward
        .iter()
        .map(|name| format!("{0} -> P; {0}(P,Q) -> Q; {0}(P) -> Q\n", format::quote(name)))
        .collect();
    let mut automata = vec![load(&format!("accepting: P Q\n{rules}")), Dfta::new(Alphabet::words(["a"]))];
    automata.extend(["json", "dyck", "well-typed", "tomita-3"].map(target));
    automata.extend((0..20).map(|seed| random_automaton(seed, 1 + seed as u8 % 2)));
    let grammars = (0..20).map(|seed| context_free(&mut ChaCha8Rng::seed_from_u64(seed)).0);
    automata.extend(grammars.flat_map(|text| read("x.y", &text, false)).map(|file| file.automaton));
    let path = format!("{}/written.y", env!("CARGO_TARGET_TMPDIR"));
    for dfta in automata {
        let text = format::write_automaton(&dfta, Format::Yacc).unwrap();
        std::fs::write(&path, &text).unwrap();
        let bison =
            Command::new("bison").args(["-fsyntax-only", &path]).output().expect("Bison is installed");
        assert!(bison.status.success(), "{text}\n{}", String::from_utf8_lossy(&bison.stderr));
        assert_eq!(yields::shortest(&load(&text), 30), yields::shortest(&dfta, 30), "{text}");
    }
}
