//! Yields of single trees, and the shortest yields of automata.

use arboracle_automata::yields::{self, YieldError};
use arboracle_automata::{Forest, format};

use crate::support::{accepts, load, target, words};

/// A bundled target's tree with its children listed, then as a term and in each lower dimension.
const EXAMPLES: [(&str, &str, &[&str]); 4] = [
    (
        "copy",
        "f[g,a,f[g,b,f,g^3,b],a]",
        &["f(3: g(a,f(a)(3: g(b,f(g^3,b)))))", "g(a,g(b,f(g^3(a),b)))", "a,b,a,b"],
    ),
    (
        "anbncndn",
        "z[s,a,z[s,a,z,d,b,s^3,c],d,b,c]",
        &["z(3: s(a,z(b,c)(3: s(a,z(b,s^3,c),d)),d))", "s(a,s(a,z(b,s^3(b,c),c),d),d)", "a,a,b,b,c,c,d,d"],
    ),
    (
        "www",
        "z[s,s,a,z[s,s,b,z,s^3,b,s^4,b,s^3],a,s,a,s^3]",
        &[
            "z(4: s(3: s(a,z(a)(3: s(a,s^3))(4: s(3: s(b,z(s^3,b)(3: s^4(b,s^3))))))))",
            "s(3: s(a,s(a)(3: s(b,z(s^3,b)(3: s^4(b,s^3)(3: s(a,s^3)))))))",
            "s(a,s(b,s(a,s^3(b,s^3(s^3(a),b)))))",
            "a,b,a,b,a,b",
        ],
    ),
    (
        "eight-counts",
        "z[s,s,a1,z,a8,a4,a5,s,a2,s,a7,a3,s^3,a6]",
        &[
            "z(4: s(3: s(a1,z(a4,a5)(3: s(a2,s(a3,s^3,a6),a7)),a8)))",
            "s(3: s(a1,z(a4,a5)(3: s(a2,s(a3,s^3,a6),a7)),a8))",
            "s(a1,s(a2,s(a3,s^3(a4,a5),a6),a7),a8)",
            "a1,a2,a3,a4,a5,a6,a7,a8",
        ],
    ),
];

#[test]
fn worked_examples_yield_in_every_dimension() {
    for (name, listed, expected) in EXAMPLES {
        let (dfta, mut forest) = (target(name), Forest::new());
        let tree = format::parse_term(listed, dfta.alphabet(), &mut forest).unwrap();
        let text = |dimension| yields::of(dfta.alphabet(), &forest, tree, dimension).unwrap().to_string();
        assert_eq!((1..=dfta.alphabet().dimension()).rev().map(text).collect::<Vec<_>>(), expected);
        assert!(accepts(&dfta, listed) && accepts(&dfta, expected[0]));
    }
}

fn string_of(term: &str) -> Result<String, YieldError> {
    let mut forest = Forest::new();
    let (alphabet, tree) = format::parse_lone_term(term, &mut forest).unwrap();
    Ok(yields::of(&alphabet, &forest, tree, 1)?.names().concat())
}

#[test]
fn a_foot_is_needed_only_where_something_hangs() {
    assert_eq!(string_of("f(3: s(a,f(3: s(b,c))))").unwrap(), "abc");
    assert_eq!(string_of("f(3: s(a,f(d)(3: s(b))))").unwrap(), "ad");
    assert_eq!(string_of("f(3: s(a,f(d)(3: s(b,f^3(3: s(x^3,c))))))").unwrap(), "abdc");
    for feet in ["b,c", "b^3,c^3", "b^3(c)"] {
        let result = string_of(&format!("f(3: s(a,f(d)(3: s({feet}))))"));
        assert!(matches!(result, Err(YieldError::NoFoot { dimension: 3, .. })), "{feet}");
    }
}

/// Asserts that a target's first yields are these, and that the next one is longer.
fn assert_lists(name: &str, expected: Vec<String>) {
    let dfta = target(name);
    let listing = yields::shortest(&dfta, expected.len() + 1);
    let mut strings: Vec<String> = listing.yields.iter().map(|letters| letters.concat()).collect();
    assert!(listing.is_exact && strings.pop().unwrap().len() > expected.last().unwrap().len(), "{name}");
    assert_eq!(strings, expected, "{name}");
}

fn is_repeated(word: &str, times: usize) -> bool {
    !word.is_empty() && word[..word.len() / times].repeat(times) == word
}

fn is_balanced(word: &str) -> bool {
    let depth =
        word.chars().try_fold(0_usize, |depth, c| depth.checked_add_signed(if c == '<' { 1 } else { -1 }));
    !word.is_empty() && depth == Some(0)
}

#[test]
fn bundled_targets_yield_their_string_languages() {
    let those =
        |letters, holds: fn(&str) -> bool| words(letters, 15).into_iter().filter(|w| holds(w)).collect();
    assert_lists("copy", those("ab", |word| is_repeated(word, 2)));
    assert_lists("www", those("ab", |word| is_repeated(word, 3)));
    assert_lists("palindromes", those("ab", |word| !word.is_empty() && word.chars().rev().eq(word.chars())));
    assert_lists("dyck", those("<>", is_balanced));
    let counted =
        |letters: &[&str]| (1..=12).map(|n| letters.iter().map(|l| l.repeat(n)).collect()).collect();
    assert_lists("anbn", counted(&["a", "b"]));
    assert_lists("anbncndn", counted(&["a", "b", "c", "d"]));
    assert_lists("eight-counts", counted(&["a1", "a2", "a3", "a4", "a5", "a6", "a7", "a8"]));
}

#[test]
fn listings_are_ordered_by_length_and_then_by_name() {
    assert_eq!(yields::shortest(&target("copy"), 5).strings(), ["aa", "bb", "aaaa", "abab", "baba"]);
    assert_eq!(yields::shortest(&target("tomita-2"), 3).strings(), ["ε", "10", "1010"]);
    // The smallest tree has the longest yield, and endlessly many trees share each yield.
    let dfta = load("zed -> F; a -> A; f(A,A) -> F; g(A) -> B; g(B) -> C; g(C) -> F; g(F) -> F");
    let listing = yields::shortest(&dfta, 10);
    assert_eq!((listing.strings(), listing.is_exact), (vec!["a".into(), "zed".into(), "a a".into()], true));
}

#[test]
fn a_search_that_meets_a_bound_says_so() {
    let doubling: String = (0..60).map(|level| format!("f(Q{level},Q{level}) -> Q{}\n", level + 1)).collect();
    let huge = load(&format!("accepting: Q60\na -> Q0\n{doubling}"));
    assert_eq!((yields::shortest(&huge, 3).yields.len(), yields::shortest(&huge, 3).is_exact), (0, false));

    let idle = load("a -> F; s -> S; w(4: F) -> F; f(4: S(3: S(F,F))) -> F");
    let listing = yields::shortest(&idle, 2);
    assert_eq!((listing.strings(), listing.is_exact), (vec!["a".into(), "aa".into()], false));
}
