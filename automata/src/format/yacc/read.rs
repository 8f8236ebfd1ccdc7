//! Reading a grammar as the automaton of its skeletons, or of its labelled derivation trees.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};

use super::tokens::{self, Token};
use crate::automaton::State;
use crate::format::draft::Draft;
use crate::format::options::ReadOptions;
use crate::format::term::EMPTY_WORD;
use crate::format::text::{Result, Scanner, excerpt, is_line_end};
use crate::tree::{Alphabet, Label};

/// The name of every inner node of a skeleton.
pub(super) const INNER: &str = "_";

const TOKEN_DECLARATIONS: [&str; 7] = ["token", "term", "left", "right", "nonassoc", "binary", "precedence"];

/// A token with its offset.
type Placed<'a> = (Token<'a>, usize);

/// One alternative of a rule.
struct Production<'a> {
    head: &'a str,
    body: Vec<Placed<'a>>,
    offset: usize,
}

/// What a file says, before its names are resolved.
#[derive(Default)]
struct Source<'a> {
    productions: Vec<Production<'a>>,
    starts: Vec<(&'a str, usize)>,
    tokens: HashSet<&'a str>,
    aliases: HashMap<Token<'a>, &'a str>,
}

/// Where the reader is.
#[derive(Clone, Copy)]
enum Within<'a> {
    Nothing,
    Declaration(&'a str),
    Production,
    /// After a `;`, where a `|` may still continue the rule.
    RuleEnd,
}

pub(in crate::format) fn is_yacc(scanner: Scanner<'_>) -> bool {
    scanner.rest().split(is_line_end).any(|line| line.trim_start().starts_with("%%") && !line.contains("->"))
}

pub(in crate::format) fn read(scanner: Scanner<'_>, options: ReadOptions) -> Result<Draft<'_>> {
    let mut source = Source::read(scanner)?;
    let mut draft = Draft::new(Alphabet::new(2));
    if !options.labelled {
        draft.advice = "; --labelled reads the grammar as it stands";
    }
    let mut first_uses: Vec<(&str, usize)> = Vec::new();
    for &Production { head, offset, .. } in &source.productions {
        if source.tokens.contains(head) {
            return Err(
                scanner.error_at(offset, format_args!("{} is a token, so it has no rules", excerpt(head)))
            );
        } else if draft.state(head.into()).index() == first_uses.len() {
            first_uses.push((head, offset));
        }
    }
    let first =
        *first_uses.first().ok_or_else(|| scanner.error_at(scanner.text.len(), "there is no rule"))?;
    let starts = if source.starts.is_empty() { vec![first] } else { std::mem::take(&mut source.starts) };
    for (name, offset) in starts {
        let undefined = || scanner.error_at(offset, format_args!("the start {} has no rule", excerpt(name)));
        draft.accept(draft.find_state(name).ok_or_else(undefined)?);
    }
    // Rules for recovering from errors are no part of the language, and a nonterminal may have no others.
    let recovers =
        |production: &mut Production<'_>| production.body.iter().any(|s| s.0 == Token::Identifier("error"));
    let recovering: HashSet<&str> =
        source.productions.extract_if(.., recovers).map(|rule| rule.head).collect();
    let terminals = source.add_terminals(scanner, &mut draft)?;
    for production in &source.productions {
        Source::add_rule(production, &terminals, options, &mut draft)
            .map_err(|error| error.at(scanner.text, production.offset))?;
    }

    let defined: HashSet<&str> = source.productions.iter().map(|production| production.head).collect();
    let is_meant = |name: &str| recovering.contains(name) && !defined.contains(name);
    let barren = (0..).map(State).zip(first_uses).filter(|(_, (name, _))| !is_meant(name));
    let message = |name| {
        format!(
            "{} derives no string: each of its rules needs a nonterminal that derives none",
            excerpt(name)
        )
    };
    draft.report_barren(
        scanner,
        barren.map(|(state, (name, offset))| (state, offset, move || message(name))),
    )?;
    Ok(draft)
}

impl<'a> Source<'a> {
    fn read(mut scanner: Scanner<'a>) -> Result<Self> {
        let (mut source, mut within, mut sections) = (Self::default(), Within::Nothing, 0);
        let mut last_declared = None;
        while let Some((token, offset)) = tokens::next(&mut scanner)? {
            let mut begin = |head| source.productions.push(Production { head, body: Vec::new(), offset });
            match (token, within) {
                (Token::Section, _) if sections == 1 => break,
                (Token::Section, _) => (within, sections) = (Within::Nothing, 1),
                (Token::Ignored, _) => {}
                (Token::Head(head), _) => (within, ()) = (Within::Production, begin(head)),
                (Token::Other('|'), Within::Production | Within::RuleEnd) => {
                    let head = source.productions.last().expect("a rule has begun").head;
                    source.productions.push(Production { head, body: Vec::new(), offset });
                    within = Within::Production;
                }
                (Token::Other(';'), Within::Production | Within::RuleEnd) => within = Within::RuleEnd,
                (Token::Other(';'), _) => within = Within::Nothing,
                (
                    Token::Directive("empty") | Token::Identifier(EMPTY_WORD) | Token::Other('='),
                    Within::Production,
                ) => {}
                (
                    Token::Directive("prec" | "dprec" | "merge" | "expect" | "expect-rr"),
                    Within::Production,
                ) => {
                    tokens::next(&mut scanner)?;
                }
                (Token::Directive(name), _) => (within, last_declared) = (Within::Declaration(name), None),
                (symbol @ (Token::Identifier(_) | Token::Literal { .. }), Within::Production) => {
                    source.productions.last_mut().expect("a rule has begun").body.push((symbol, offset));
                }
                (Token::Identifier(name), Within::Declaration("start")) => source.starts.push((name, offset)),
                // `_("alias")` marks an alias for translation.
                (Token::Identifier("_"), Within::Declaration(_)) if scanner.sees("(") => {}
                (Token::Identifier(name), Within::Declaration(kind))
                    if TOKEN_DECLARATIONS.contains(&kind) =>
                {
                    source.tokens.insert(name);
                    last_declared = Some(name);
                }
                (alias @ Token::Literal { quote: '"', .. }, Within::Declaration("token" | "term")) => {
                    source.aliases.extend(last_declared.take().map(|name| (alias, name)));
                }
                (Token::Literal { .. }, Within::Declaration(_)) => last_declared = None,
                (_, Within::Declaration(_)) => {}
                (_, Within::Production) => {
                    return Err(Scanner { offset, ..scanner }
                        .expected("a symbol, `|` or `;` (yacc has no groups or repetition)"));
                }
                _ => {
                    return Err(
                        Scanner { offset, ..scanner }.expected("a declaration, or a rule such as `a: b c;`")
                    );
                }
            }
        }
        for (symbol, _) in source.productions.iter_mut().flat_map(|production| &mut production.body) {
            source.aliases.get(symbol).inspect(|name| *symbol = Token::Identifier(name));
        }
        Ok(source)
    }

    /// Gives each terminal a leaf and a state. A literal keeps its quotes only if another terminal has its name.
    fn add_terminals(
        &self,
        scanner: Scanner<'_>,
        draft: &mut Draft<'a>,
    ) -> Result<HashMap<&Token<'a>, State>> {
        let (mut states, mut terminals, mut namesakes) =
            (HashMap::new(), Vec::new(), HashMap::<&str, usize>::new());
        for (token, offset) in self.productions.iter().flat_map(|production| &production.body) {
            let name = match token {
                Token::Identifier(name) if draft.find_state(name).is_some() => continue,
                Token::Identifier(name) if self.tokens.contains(name) || *name == "YYEOF" => name,
                Token::Literal { text, .. } => text.as_str(),
                _ => {
                    let name = excerpt(
                        Scanner { offset: *offset, ..scanner }.take_while(tokens::is_identifier_part),
                    );
                    let message =
                        format!("{name} derives nothing: it has no rule, and no `%token` declares it");
                    return Err(scanner.error_at(*offset, message));
                }
            };
            states.entry(token).or_insert_with(|| {
                *namesakes.entry(name).or_default() += 1;
                terminals.push((token, name, *offset));
                draft.new_state(None)
            });
        }
        for (token, name, offset) in terminals {
            let mut name = Cow::from(name);
            if let Token::Literal { quote, .. } = token
                && (name.is_empty() || namesakes[&*name] > 1)
            {
                while name.is_empty() || namesakes.contains_key(&*name) {
                    name = format!("{quote}{name}{quote}").into();
                }
            }
            let symbol = draft.symbol(Label::ranked(name, 0))?;
            draft.add_rule(symbol, &[], states[token], offset);
        }
        Ok(states)
    }

    fn add_rule(
        production: &Production<'a>,
        terminals: &HashMap<&Token<'a>, State>,
        options: ReadOptions,
        draft: &mut Draft<'a>,
    ) -> Result<()> {
        let &Production { head, ref body, offset } = production;
        let state = |(token, _): &Placed<'a>| match token {
            Token::Identifier(name) if !terminals.contains_key(token) => draft.state((*name).into()),
            _ => terminals[token],
        };
        let (children, destination) = (Vec::from_iter(body.iter().map(state)), draft.state(head.into()));
        let name = match (options.labelled, children.is_empty()) {
            (false, false) => INNER.to_owned(),
            (false, true) => String::new(),
            (true, false) => head.to_owned(),
            (true, true) => format!("{}{head}", Label::EMPTY_PREFIX),
        };
        draft
            .symbol(Label::ranked(name, children.len() as u32))
            .map(|symbol| draft.add_rule(symbol, &children, destination, offset))
    }
}
