use std::collections::BTreeSet;

use arboracle_automata::texts::Templates;
use arboracle_automata::{Context, Forest, Query, Symbol, Tree, format};
use rand::SeedableRng;

use crate::support::{Random, any_dfta, small_trees};

const BLOCKS: &str = r#"
x = "x"
if = "if {0}:\n  {1}\nelse:\n\t{0}"
set = "{{{0}}}"
"#;

fn text(templates: &str, term: &str) -> String {
    let (templates, mut forest) = (Templates::parse(templates).unwrap(), Forest::new());
    let tree = format::parse_term(term, templates.alphabet(), &mut forest).unwrap();
    templates.text(&forest, tree).unwrap()
}

/// The text of a tree under `BLOCKS`, by replacing strings.
fn naive_text(forest: &Forest, tree: Tree) -> String {
    match &Vec::from_iter(forest.children(tree).iter().map(|&child| naive_text(forest, child)))[..] {
        [] => "x".into(),
        [inner] => format!("{{{inner}}}"),
        [test, body, ..] => {
            format!("if {test}:\n  {}\nelse:\n\t{}", body.replace('\n', "\n  "), test.replace('\n', "\n\t"))
        }
    }
}

#[test]
fn a_tree_has_one_text_however_it_is_split_into_a_context_and_a_subtree() {
    let templates = Templates::parse(BLOCKS).unwrap();
    assert_eq!(templates.alphabet().ranks(), [0, 2, 1]);
    let (mut forest, trees) = small_trees(templates.alphabet());
    for whole in trees {
        let mut splits = vec![Query { context: Context::HOLE, tree: whole }];
        while let Some(query @ Query { context, tree }) = splits.pop() {
            assert_eq!(templates.text(&forest, query).unwrap(), naive_text(&forest, whole));
            for (hole, child) in forest.children(tree).to_vec().into_iter().enumerate() {
                splits.push(Query { context: forest.descend(context, tree, hole), tree: child });
            }
        }
    }
}

#[test]
fn a_child_s_last_line_end_does_not_indent_what_follows_the_child() {
    let templates = "x = \"x\\n\"\nif = \"if:\\n {0}\"\nthen = '{0}{1}'";
    assert_eq!(text(templates, "then(if(then(x,x)),x)"), "if:\n x\n x\nx\n");
}

#[test]
fn a_file_gives_the_same_texts_as_any_editor_saves_it() {
    let file = "# Blocks\nx = 'x'\n\n\"a b\" = '''\nif:\n  {0}'''\n";
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(text(&file.replace('\n', end), "\"a b\"(x)"), "if:\n  x");
    }
}

#[test]
fn a_word_s_text_has_the_separator_between_its_letters() {
    let (templates, mut forest) = (Templates::letters(&["if", "x"], " ").unwrap(), Forest::new());
    let words = [forest.word([]), forest.word([Symbol(2)]), forest.word([1, 2, 2].map(Symbol))];
    assert_eq!(words.map(|word| templates.text(&forest, word).unwrap()), ["", "x", "if x x"]);
}

#[test]
fn mistakes_in_a_file_are_named_with_their_line() {
    for (line, cause) in [
        ("f = '{1}'", "has the hole {1} but not {0}"),
        ("f = '{}'", "write {{ and }}"),
        ("f = 'a}'", "write {{ and }}"),
        ("f = '{99999999999999999999999}'", "write {{ and }}"),
        ("f = 1", "not a TOML integer"),
        ("[templates]", "not a TOML table"),
        ("f = ({0})", "Each line is TOML"),
        ("x = 'y'", "duplicate key"),
    ] {
        let error = Templates::parse(&format!("x = 'x'\n{line}")).unwrap_err();
        assert!(error.message.contains(cause) && error.place.unwrap().line == 2, "{line}: {error}");
    }
    for file in ["", "f = '({0})'"] {
        assert!(Templates::parse(file).unwrap_err().message.contains("must have no hole"));
    }
}

#[test]
fn a_deep_tree_is_written_and_an_exponential_one_is_refused() {
    let templates = Templates::parse("x = 'x'\nnone = ''\nminus = '-{0}'\ntwice = '{0}{0}'").unwrap();
    let mut forest = Forest::new();
    let mut tower = |leaf, symbol, height| {
        let leaf = forest.add(Symbol(leaf), &[]);
        let tree = (0..height).fold(leaf, |tree, _| forest.add(Symbol(symbol), &[tree]));
        templates.text(&forest, tree)
    };
    assert_eq!(tower(0, 2, 100_000).unwrap().len(), 100_001);
    assert!(tower(0, 3, 80).is_err() && tower(1, 3, 80).is_err());
}

#[test]
fn the_shortest_texts_are_those_of_brute_force() {
    // Each node adds a character, so the small trees have all short texts. Some texts have several trees.
    let templates = Templates::parse("a = 'a'\nb = 'bb'\nnot = '-{0}'\nminus = '{0}-{1}'").unwrap();
    let (forest, trees) = small_trees(templates.alphabet());
    let is_short = |text: &String| text.len() as u64 <= forest.size(*trees.last().unwrap());
    let mut listed = 0;
    for seed in 0..200 {
        let dfta = any_dfta(templates.alphabet(), 4, &mut Random::seed_from_u64(seed)).minimise();
        let states = dfta.run_all(&forest);
        let texts = |wanted: &dyn Fn(_) -> bool, count| -> Vec<String> {
            let trees = trees.iter().filter(|tree| wanted(states[tree.index()]));
            let texts = trees.map(|&tree| templates.text(&forest, tree).unwrap()).filter(is_short);
            let sorted: BTreeSet<_> = texts.map(|text| (text.len(), text)).collect();
            sorted.into_iter().map(|(_, text)| text).take(count).collect()
        };
        let found = templates.shortest(&dfta, 12);
        assert!(found.is_exact);
        let accepted = Vec::from_iter(found.accepted.into_iter().filter(is_short));
        assert_eq!(accepted, texts(&|state| dfta.is_accepting(state), 12), "seed {seed}");
        for (state, text) in dfta.states().zip(found.states) {
            assert_eq!(Some(text.unwrap()).filter(is_short), texts(&|other| other == Some(state), 1).pop());
        }
        listed += accepted.len();
    }
    assert!(listed > 500);
}
