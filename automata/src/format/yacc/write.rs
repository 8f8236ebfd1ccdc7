//! Writing an automaton as a grammar with the same string yields.
//!
//! Where the automaton is that of a grammar's skeletons or labelled trees, the result has the same trees too.

use hashbrown::{HashMap, HashSet};

use super::read::INNER;
use super::tokens::{ESCAPES, is_identifier_part};
use crate::automaton::Dfta;
use crate::format::names::{Named, TakenNames, first_namesakes, most_productions, nonterminal};
use crate::format::text::{ErrorKind, FormatError, Result};
use crate::grammar::{Category, Grammar, Production};
use crate::tree::{Alphabet, Label, Symbol};

/// The identifiers that Bison keeps for itself.
const RESERVED: [&str; 4] = ["error", "YYEOF", "YYerror", "YYUNDEF"];
/// How many terminals of its smallest tree name a nonterminal that has no better name.
const NAMING_TERMINALS: usize = 3;
/// What names call the ASCII characters that an identifier cannot hold.
const SIGNS: (&str, &str) = (
    "!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~",
    "bang quote hash dollar percent amp tick lparen rparen star plus comma minus dot slash colon semi lt eq gt question at \
     lbracket backslash rbracket caret backtick lbrace bar rbrace tilde",
);

struct Writer<'a> {
    alphabet: &'a Alphabet,
    grammar: Grammar,
    /// Whether every inner node is `_`, so that no rule may be added or dropped.
    is_skeleton: bool,
    /// Whether the inner nodes are named after nonterminals.
    is_labelled: bool,
}

pub(in crate::format) fn write(named: Named<'_>) -> Result<String> {
    let (dfta, alphabet) = (named.dfta, &**named.dfta.alphabet());
    let refuse = |message: &str| Err(FormatError::new(ErrorKind::Unsupported, message));
    if alphabet.dimension() > 2 || !Grammar::exists_for(alphabet) {
        return refuse(
            "a .y grammar holds neither foot marks nor trees of a dimension above 2: use .tag, .fta or .json",
        );
    } else if alphabet.labels().iter().any(|label| label.name.contains('\0')) {
        return refuse("a .y grammar cannot spell a name with a null character: use .fta or .json");
    }
    let is_skeleton = alphabet.dimension() == 2
        && alphabet
            .labels()
            .iter()
            .all(|l| if l.shape.rank() == 0 { nonterminal(l) == l.name } else { l.name == INNER });
    let namesakes = first_namesakes(alphabet);
    // Each terminal is a category by itself, and so stands in line.
    let group = |symbol: Symbol, _| match alphabet.label(symbol) {
        label if stands_in_line(label, is_skeleton) => alphabet.len() + symbol.index(),
        _ if is_skeleton => 0,
        _ => namesakes[symbol.index()],
    };
    let is_labelled = !is_skeleton && is_labelled(dfta, &namesakes);
    let exact = (is_skeleton || is_labelled).then(|| Grammar::grouped(dfta, group, most_productions(dfta)));
    let grammar = exact.flatten().unwrap_or_else(|| Grammar::new(dfta));
    Ok(Writer { alphabet, grammar, is_skeleton, is_labelled }.text(named))
}

/// Whether a symbol is a terminal or a mere ε, and not the node of a rule.
fn stands_in_line(label: &Label, is_skeleton: bool) -> bool {
    label.shape.rank() == 0 && (!label.is_empty_leaf() || label.name.is_empty() && !is_skeleton)
}

/// Whether the name of an inner node tells its state, as the nonterminal of a derivation tree does.
fn is_labelled(dfta: &Dfta, namesakes: &[usize]) -> bool {
    let (mut states, mut inner) = (HashMap::new(), dfta.rules().filter(|rule| !rule.children.is_empty()));
    dfta.alphabet().dimension() == 2
        && inner.all(|rule| {
            *states.entry(namesakes[rule.symbol.index()]).or_insert(rule.destination) == rule.destination
        })
}

impl Writer<'_> {
    fn text(mut self, named: Named<'_>) -> String {
        if self.grammar.starts.is_empty() {
            return "%%\n\n// The language is empty.\nstart: error;\n".to_owned();
        }
        let start = self.single_start();
        let (mut taken, mut text) = (TakenNames::default(), String::new());
        let letters =
            self.alphabet.labels().iter().filter(|label| label.shape.rank() == self.alphabet.hidden_nodes());
        for token in letters.map(|label| label.name.as_str()).filter(|name| is_token(name)) {
            text += &format!("%token {}\n", taken.claim(token, "_"));
        }
        RESERVED.iter().for_each(|word| drop(taken.claim(word, "_")));
        let (wishes, mut names) = (self.wishes(named), vec![String::new(); self.grammar.categories.len()]);
        let nonterminals = Vec::from_iter(
            self.grammar.top_down.iter().filter(|&&n| n == start || self.in_line(n).is_none()),
        );
        for &&number in &nonterminals {
            names[number] = taken.claim(wishes[number].as_deref().unwrap_or("start"), "_");
        }
        text += &format!("%start {}\n\n%%\n", names[start]);
        for &number in nonterminals {
            let mut seen = HashSet::new();
            let bodies = self.grammar.categories[number]
                .productions
                .iter()
                .map(|production| self.body(production, &names));
            let bodies = Vec::from_iter(bodies.filter(|body| seen.insert(body.clone())));
            text += &format!("\n{}\n    : {}\n    ;\n", names[number], bodies.join("\n    | "));
        }
        text
    }

    /// The start, which is a new category if there were several, or a terminal.
    fn single_start(&mut self) -> usize {
        if let [start] = self.grammar.starts[..]
            && self.in_line(start).is_none()
        {
            return start;
        }
        let Grammar { categories, starts, .. } = &mut self.grammar;
        let productions = starts.iter().flat_map(|&start| match &categories[start].productions {
            productions if self.is_skeleton => productions.clone(),
            // Only a word's production adds a letter, and the start leaf has none.
            _ => vec![Production { symbol: Alphabet::START, children: vec![start], foot: None }],
        });
        let start = Category {
            state: categories[starts[0]].state,
            has_gap: false,
            productions: productions.collect(),
        };
        *starts = vec![categories.len()];
        categories.push(start);
        self.grammar.list_reachable();
        self.grammar.starts[0]
    }

    /// The leaf that stands in place of a category.
    fn in_line(&self, category: usize) -> Option<Symbol> {
        let leaf = self.grammar.categories[category].only_leaf();
        leaf.filter(|&leaf| stands_in_line(self.alphabet.label(leaf), self.is_skeleton))
    }

    /// The terminal that a production ends with: that of a leaf, or the letter of a word.
    fn own_terminal(&self, production: &Production) -> Option<&str> {
        let name = self.alphabet.label(production.symbol).letter();
        ((production.children.is_empty() || self.alphabet.dimension() == 1) && !name.is_empty())
            .then_some(name)
    }

    fn body(&self, production: &Production, names: &[String]) -> String {
        let symbol = |&child: &usize| match self.in_line(child) {
            Some(_) => self.own_terminal(&self.grammar.categories[child].productions[0]).map(write_terminal),
            None => Some(names[child].clone()),
        };
        let own = self.own_terminal(production).map(write_terminal);
        let symbols = Vec::from_iter(production.children.iter().filter_map(symbol).chain(own));
        if symbols.is_empty() { "%empty".to_owned() } else { symbols.join(" ") }
    }

    /// The name that each of the automaton's categories would like: its state's, its root symbol's, or its first terminals.
    fn wishes(&self, named: Named<'_>) -> Vec<Option<String>> {
        let count = self.grammar.categories.len();
        let (mut wishes, mut terminals) = (vec![None; count], vec![Vec::<&str>::new(); count]);
        for &number in &self.grammar.bottom_up {
            let Category { state, productions, .. } = &self.grammar.categories[number];
            let below = productions[0].children.iter().flat_map(|&child| &terminals[child]).copied();
            terminals[number] =
                below.chain(self.own_terminal(&productions[0])).take(NAMING_TERMINALS).collect();
            let root = self.alphabet.label(productions[0].symbol);
            let shares_root = productions
                .iter()
                .all(|other| nonterminal(self.alphabet.label(other.symbol)) == nonterminal(root));
            let is_named = self.alphabet.dimension() == 2
                && !stands_in_line(root, false)
                && !self.is_skeleton
                && shares_root;
            let name = is_named.then_some(nonterminal(root));
            let from_terminals = || identifier(&terminals[number].join(" ").to_lowercase());
            wishes[number] = Some(
                name.filter(|_| self.is_labelled)
                    .or(named.name(*state))
                    .or(name)
                    .map_or_else(from_terminals, identifier),
            );
        }
        wishes
    }
}

/// Whether a terminal is written as a declared token, which by custom has no small letter.
fn is_token(name: &str) -> bool {
    name.len() > 1
        && name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
        && !RESERVED.contains(&name)
}

fn write_terminal(name: &str) -> String {
    if is_token(name) {
        return name.to_owned();
    }
    let quote = if name.len() == 1 { '\'' } else { '"' };
    let escape = |c: char| match ESCAPES.iter().find(|escape| escape.1 == c) {
        Some((letter, _)) => format!("\\{letter}"),
        None if c == quote || c == '\\' => format!("\\{c}"),
        None if c.is_ascii_control() => format!("\\{:03o}", c as u32),
        None => c.to_string(),
    };
    format!("{quote}{}{quote}", name.chars().map(escape).collect::<String>())
}

/// An identifier that recalls a text.
fn identifier(text: &str) -> String {
    if text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii() && is_identifier_part(c))
    {
        return text.to_owned();
    }
    let spell = |c: char| match SIGNS.0.find(c).and_then(|sign| SIGNS.1.split(' ').nth(sign)) {
        Some(word) => format!(" {word} "),
        None if c.is_ascii_alphanumeric() || c == '_' => c.to_string(),
        None => " ".to_owned(),
    };
    match text.chars().map(spell).collect::<String>().split_whitespace().collect::<Vec<_>>().join("_") {
        name if name.is_empty() => if text.is_empty() { "empty" } else { "phrase" }.to_owned(),
        name if name.starts_with(|c: char| c.is_ascii_digit()) => format!("n{name}"),
        name => name,
    }
}
