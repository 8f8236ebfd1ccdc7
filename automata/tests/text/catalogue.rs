//! Each bundled target against a direct statement of its language. `yields` holds those defined by their yields.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use arboracle_automata::{Forest, Tree, format};

use crate::support::{TARGETS, accepts, target, words};

#[test]
fn every_target_loads_and_has_a_description_and_a_line_in_the_manual() {
    let manual = include_str!("../../../docs/targets.md");
    let paths: Vec<_> = fs::read_dir(TARGETS).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(paths.len() >= 20);
    for path in paths {
        let (name, text) = (path.file_stem().unwrap().to_str().unwrap(), fs::read_to_string(&path).unwrap());
        let dfta = target(name);
        let sizes = (dfta.alphabet().dimension(), dfta.state_count(), dfta.transition_count());
        let line = format!("| `{name}` | {} | {} | {} |", sizes.0, sizes.1, sizes.2);
        assert!(format::description(&text).is_some(), "{name}");
        assert!(manual.contains(&line), "{line}");
    }
}

fn check_words(name: &str, letters: &str, holds: impl Fn(&str) -> bool) {
    let dfta = target(name);
    for word in words(letters, 11) {
        assert_eq!(accepts(&dfta, &word), holds(&word), "{name}: {word}");
    }
}

#[test]
fn word_targets() {
    let count = |word: &str, letter| word.matches(letter).count();
    let runs =
        |word: &str| Vec::from_iter(word.as_bytes().chunk_by(u8::eq).map(|run| (run[0], run.len() % 2)));
    check_words("tomita-1", "01", |word| !word.contains('0'));
    check_words("tomita-2", "01", |word| "10".repeat(word.len() / 2) == word);
    check_words("tomita-3", "01", |w| {
        !runs(w).into_iter().skip_while(|&run| run != (b'1', 1)).any(|run| run == (b'0', 1))
    });
    check_words("tomita-4", "01", |word| !word.contains("000"));
    check_words("tomita-5", "01", |word| count(word, '0') % 2 == 0 && count(word, '1') % 2 == 0);
    check_words("tomita-6", "01", |word| count(word, '0').abs_diff(count(word, '1')) % 3 == 0);
    check_words("tomita-7", "01", |word| word.matches("10").count() <= 1);
    check_words("multiples-of-7", "01", |word| u32::from_str_radix(word, 2).unwrap_or(0) % 7 == 0);
    check_words("fifth-from-last", "ab", |word| word.chars().rev().nth(4) == Some('a'));
}

/// A tree as the predicates see it.
struct Node {
    name: String,
    children: Vec<Node>,
}

/// Compares a target with a predicate on every symbol over a few trees of each state, and of none, to some depth.
///
/// The automaton only steers the choice of trees, so that rare members turn up too.
fn check_trees(name: &str, holds: impl Fn(&Node) -> bool) {
    let (dfta, mut forest) = (target(name), Forest::new());
    let (alphabet, mut pool, mut verdicts) = (dfta.alphabet(), Vec::<Tree>::new(), BTreeSet::new());
    fn node(alphabet: &arboracle_automata::Alphabet, forest: &Forest, tree: Tree) -> Node {
        let children = forest.children(tree).iter().map(|&child| node(alphabet, forest, child)).collect();
        Node { name: alphabet.label(forest.symbol(tree)).name.clone(), children }
    }
    for _ in 0..10 {
        let mut by_state = BTreeMap::<_, Vec<Tree>>::new();
        for symbol in alphabet.symbols() {
            let longer = |lists: Vec<Vec<Tree>>, _| {
                lists
                    .iter()
                    .flat_map(|list| pool.iter().map(move |&tree| [list, &[tree][..]].concat()))
                    .collect()
            };
            for children in (0..alphabet.rank(symbol)).fold(vec![Vec::new()], longer) {
                let tree = forest.add(symbol, &children);
                let state = dfta.run(&forest, tree);
                let term = || format::write_term(alphabet, &forest, tree).unwrap();
                assert_eq!(
                    dfta.is_accepting(state),
                    holds(&node(alphabet, &forest, tree)),
                    "{name}: {}",
                    term()
                );
                verdicts.insert(dfta.is_accepting(state));
                by_state.entry(state).or_default().push(tree);
            }
        }
        let is_small = |tree: &Tree| forest.size(*tree) < 150;
        let ends = |trees: &Vec<Tree>| [trees.iter().copied().min(), trees.iter().copied().rfind(is_small)];
        pool = by_state.values().flat_map(ends).flatten().collect();
    }
    assert_eq!(verdicts.len(), 2, "{name}");
}

fn value(node: &Node, modulus: i64) -> i64 {
    let values: Vec<i64> = node.children.iter().map(|child| value(child, modulus)).collect();
    match (node.name.as_str(), &values[..]) {
        ("0" | "false", _) => 0,
        ("1" | "true", _) => 1,
        ("not", [x]) => 1 - x,
        ("or", [x, y]) => x | y,
        ("neg", [x]) => -x % modulus,
        ("add", [x, y]) => (x + y) % modulus,
        ("mul" | "and", [x, y]) => x * y % modulus,
        _ => panic!("{}", node.name),
    }
}

fn black_height(node: &Node) -> Option<u32> {
    let [left, right] = &node.children[..] else { return Some(0) };
    let height = black_height(left).filter(|&height| Some(height) == black_height(right))?;
    match node.name.as_str() {
        "red" => (left.name != "red" && right.name != "red").then_some(height),
        _ => Some(height + 1),
    }
}

fn avl_height(node: &Node) -> Option<u32> {
    let [left, right] = &node.children[..] else { return Some(0) };
    let (left, right) = (avl_height(left)?, avl_height(right)?);
    (left.abs_diff(right) <= 1).then_some(left.max(right) + 1)
}

fn type_of(node: &Node) -> Option<char> {
    let types = node.children.iter().map(type_of).collect::<Option<Vec<char>>>()?;
    match (node.name.as_str(), &types[..]) {
        ("zero", _) | ("succ", ['i']) | ("head", ['l']) | ("plus", ['i', 'i']) => Some('i'),
        ("true", _) | ("not", ['b']) | ("less", ['i', 'i']) => Some('b'),
        ("nil", _) | ("tail", ['l']) | ("cons", ['i', 'l']) => Some('l'),
        ("equal", [x, y]) if x == y => Some('b'),
        ("if", ['b', x, y]) if x == y => Some(*x),
        _ => None,
    }
}

/// Whether a node is what the schema of `document` calls `kind`.
fn is(kind: &str, node: &Node) -> bool {
    match (kind, node.name.as_str(), &node.children[..]) {
        ("article", "article", [title, rest]) => {
            is("title", title) && (rest.name == "nil" || is("section+", rest))
        }
        ("section", "section", [title, blocks]) => is("title", title) && is("block+", blocks),
        ("title", "title", [text]) | ("inline", "link", [text]) => is("plain", text),
        ("block", "para", [text]) => is("inline", text),
        ("block", "list", [items]) => is("item+", items),
        ("item", "item", [blocks]) => is("block+", blocks),
        ("plain" | "inline", "text", []) => true,
        ("plain" | "inline", "emph", [text]) => is(kind, text),
        (_, "cons", [first, rest]) => {
            kind.strip_suffix('+').is_some_and(|one| is(one, first)) && (rest.name == "nil" || is(kind, rest))
        }
        _ => false,
    }
}

#[test]
fn tree_targets() {
    check_trees("boolean-formulas", |node| value(node, 2) == 1);
    check_trees("arithmetic-mod-3", |node| value(node, 3) == 0);
    check_trees("arithmetic-mod-7", |node| value(node, 7) == 0);
    check_trees("red-black", |node| {
        node.name != "red" && black_height(node).is_some_and(|height| height <= 4)
    });
    check_trees("avl", |node| avl_height(node).is_some_and(|height| height <= 6));
    check_trees("well-typed", |node| type_of(node).is_some());
    check_trees("document", |node| is("article", node));
}
