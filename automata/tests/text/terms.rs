//! Terms and words as people type them.

use arboracle_automata::format::{self, ErrorKind};
use arboracle_automata::{Alphabet, Context, Forest, Symbol};

use crate::support::{accepts, load, target};

/// The term as it is written back, or the kind and column of its fault.
fn reread(text: &str, alphabet: &Alphabet) -> Result<String, (ErrorKind, usize)> {
    let mut forest = Forest::new();
    match format::parse_term(text, alphabet, &mut forest) {
        Ok(tree) => Ok(format::write_term(alphabet, &forest, tree).unwrap()),
        Err(error) => Err((error.kind, error.place.unwrap().column)),
    }
}

#[test]
fn words_are_typed_with_commas_blanks_or_nothing() {
    let short = Alphabet::words(["a", "b", "("]);
    for text in ["a,b,b", "a b b", "abb", " a , b,b\n", "\"a\" bb"] {
        assert_eq!(reread(text, &short).unwrap(), "a,b,b");
    }
    for text in ["", " ", "ε"] {
        assert_eq!(reread(text, &short).unwrap(), "ε");
    }
    assert_eq!(reread("a(", &short).unwrap(), "a,\"(\"");
    assert_eq!(reread("abx", &short), Err((ErrorKind::UnknownSymbol, 3)));
    assert_eq!(reread("a,,b", &short), Err((ErrorKind::Syntax, 3)));
    assert_eq!(reread("a,", &short), Err((ErrorKind::Syntax, 3)));

    // With a longer letter, `21` could be a slip, and is not taken for two letters.
    let long = Alphabet::words(["1", "2", "12", "[1,2]"]);
    assert_eq!(reread("12 [1,2],1", &long).unwrap(), "12,[1,2],1");
    assert_eq!(reread("21", &long), Err((ErrorKind::UnknownSymbol, 1)));
}

#[test]
fn terms_have_several_spellings() {
    let alphabet = Alphabet::terms([("a", 0), ("f", 2), ("[0,1]", 0), ("x y", 1)]);
    for text in ["f(a,[0,1])", "f (a(), \"[0,1]\")", "f[a,[0,1]]", "f(2: a,\n [0,1]) # two leaves"] {
        assert_eq!(reread(text, &alphabet).unwrap(), "f(a,[0,1])");
    }
    assert_eq!(reread("\"x\\u0020y\"(a)", &alphabet).unwrap(), "\"x y\"(a)");
    assert_eq!(reread("f(a,b)", &alphabet), Err((ErrorKind::UnknownSymbol, 5)));
    assert_eq!(reread("f(a,f(a))", &alphabet), Err((ErrorKind::WrongRank, 5)));
    for (text, column) in [("", 1), ("f(a,a", 6), ("f(a,a]", 6), ("a,a", 2), ("f(3: a)", 2), ("f(a)(a)", 5)] {
        assert_eq!(reread(text, &alphabet), Err((ErrorKind::Syntax, column)), "{text}");
    }
}

#[test]
fn listed_children_need_a_symbol_that_their_number_settles() {
    let dfta = load("a -> A; f(3: A(A,A)) -> F; f(3: A(A(A))) -> F; f(3: A(A)) -> F");
    assert_eq!(reread("f[a,f[a,a]]", dfta.alphabet()).unwrap(), "f(3: a(f(3: a(a))))");
    assert_eq!(reread("f[a,a,a]", dfta.alphabet()), Err((ErrorKind::Syntax, 1)));
    assert_eq!(reread("f[a,a,a,a]", dfta.alphabet()), Err((ErrorKind::WrongRank, 1)));
    assert_eq!(reread("f[a(a),a]", dfta.alphabet()), Err((ErrorKind::Syntax, 4)));
    assert_eq!(reread("f(a,a)", dfta.alphabet()), Err((ErrorKind::Syntax, 2)));
}

#[test]
fn a_term_may_be_nested_100_000_deep() {
    let nested = |opening: &str, depth| format!("{}a{}", opening.repeat(depth), ")".repeat(depth));
    let odd = load("a -> E; g(E) -> F; g(F) -> E");
    assert!(accepts(&odd, &nested("g(", 100_001)));
    for opening in ["g(", "g(4: "] {
        let (text, mut forest) = (nested(opening, 100_000), Forest::new());
        let (alphabet, tree) = format::parse_lone_term(&text, &mut forest).unwrap();
        assert!(format::write_term(&alphabet, &forest, tree).unwrap() == text);
        assert_eq!(arboracle_automata::yields::of(&alphabet, &forest, tree, 1).unwrap().names(), ["a"]);
    }
    assert_eq!(reread(&"g(".repeat(100_000), odd.alphabet()), Err((ErrorKind::Syntax, 200_001)));
    assert_eq!(reread(&"g(".repeat(3_000_000), odd.alphabet()), Err((ErrorKind::Limit, 4_000_000)));
}

#[test]
fn a_huge_tree_is_written_only_with_its_parts_shared() {
    let (alphabet, mut forest) = (Alphabet::terms([("a", 0), ("f", 2)]), Forest::new());
    let leaf = forest.add(Symbol(0), &[]);
    let tree = (0..100).fold(leaf, |half, _| forest.add(Symbol(1), &[half, half]));
    assert_eq!(format::write_term(&alphabet, &forest, tree).unwrap_err().kind, ErrorKind::Limit);
    let equations = format::write_shared(&alphabet, &forest, tree);
    assert_eq!([&equations[0], &equations[100]], ["t0 = a", "t100 = f(t99,t99)"]);
}

#[test]
fn contexts_show_their_hole() {
    for (name, term, hole, expected) in
        [("copy", "f[g,b,f,b]", 2, "f(3: g(b,□(b)))"), ("tomita-4", "01", 0, "□,1")]
    {
        let (dfta, mut forest) = (target(name), Forest::new());
        let tree = format::parse_term(term, dfta.alphabet(), &mut forest).unwrap();
        let context = forest.descend(Context::HOLE, tree, hole);
        assert_eq!(format::write_context(dfta.alphabet(), &forest, context).unwrap(), expected);
        assert_eq!(format::write_context(dfta.alphabet(), &forest, Context::HOLE).unwrap(), "□");
    }
}
