//! The `.fta` format: rules and declarations for any dimension.

use std::borrow::Cow;
use std::sync::Arc;

use super::draft::Draft;
use super::names::Named;
use super::options::ReadOptions;
use super::term::{
    EMPTY_WORD, ParsedTerm, Symbols, read_dimension, skip_space, write_name, write_node, write_symbol,
};
use super::text::{FormatError, Place, Result, Scanner, excerpt};
use crate::automaton::State;
use crate::tree::{Alphabet, Label, Symbol};

/// The state that accepts where none is declared.
const DEFAULT_ACCEPTING: &str = "F";

enum Statement {
    Dimension,
    Symbols,
    Accepting,
    Rule,
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    draft: Draft<'a>,
    /// Whether the alphabet came from the caller, so that not even a declaration adds to it.
    is_given: bool,
    is_declared: bool,
    accepting: Option<Vec<(Cow<'a, str>, usize)>>,
}

pub(super) fn read(scanner: Scanner<'_>, _: ReadOptions) -> Result<Draft<'_>> {
    read_over(scanner, Alphabet::new(infer_dimension(scanner)?).into(), false)
}

/// Reads an automaton over an alphabet, to which it may add unless `is_given`.
pub(super) fn read_over(scanner: Scanner<'_>, alphabet: Arc<Alphabet>, is_given: bool) -> Result<Draft<'_>> {
    let mut reader =
        Reader { scanner, draft: Draft::new(alphabet), is_given, is_declared: false, accepting: None };
    while let Some(statement) = next_statement(&mut reader.scanner)? {
        match statement {
            Statement::Dimension => reader.dimension()?,
            Statement::Symbols => reader.symbols()?,
            Statement::Accepting => reader.accepting()?,
            Statement::Rule => reader.rule()?,
        }
        if !at_statement_end(&mut reader.scanner) {
            return Err(reader.scanner.expected("`;` or the end of the line"));
        }
    }
    reader.finish()
}

/// Whether an error lies on the first line that is no comment, so that nothing shows the text to be in this format.
pub(super) fn fails_at_once(mut scanner: Scanner<'_>, error: &FormatError) -> bool {
    let first = skip_space(&mut scanner).map_or(0, |scanner| scanner.offset);
    let line = scanner.take_line();
    !line.is_empty()
        && !line.contains("->")
        && error.place.is_some_and(|place| place.line == Place::of(scanner.text, first).line)
}

/// Moves to the next statement, and past its keyword if it is a declaration.
fn next_statement(scanner: &mut Scanner<'_>) -> Result<Option<Statement>> {
    while skip_space(scanner)?.eat(";") {}
    let mut ahead = *scanner;
    let keyword = ahead.take_while(|c| c.is_ascii_alphabetic());
    if !ahead.skip_blanks().eat(":") {
        return Ok((!scanner.is_done()).then_some(Statement::Rule));
    }
    let statement = match keyword.to_ascii_lowercase().as_str() {
        "dimension" => Statement::Dimension,
        "symbols" => Statement::Symbols,
        "accepting" => Statement::Accepting,
        _ => return Err(scanner.expected("a rule, `dimension:`, `symbols:` or `accepting:`")),
    };
    *scanner = *ahead.skip_blanks();
    Ok(Some(statement))
}

fn at_statement_end(scanner: &mut Scanner<'_>) -> bool {
    scanner.skip_blanks().at_line_end() || scanner.sees(";") || scanner.sees("#")
}

/// Moves to the next entry of a list, if there is one.
fn next_entry(scanner: &mut Scanner<'_>) -> bool {
    scanner.skip_blanks().eat(",");
    !at_statement_end(scanner)
}

fn eat_arrow(scanner: &mut Scanner<'_>) -> bool {
    scanner.skip_blanks().eat("->") || scanner.eat("→")
}

/// The dimension of the first statement that shows one. `ε -> P` shows none, but is a word automaton if it stands alone.
fn infer_dimension(mut scanner: Scanner<'_>) -> Result<u8> {
    let (mut least, mut has_epsilon, mut has_leaf) = (2, false, false);
    while let Some(statement) = next_statement(&mut scanner)? {
        match statement {
            Statement::Dimension => return read_dimension(&mut scanner),
            Statement::Rule if eat_arrow(&mut scanner) => return Ok(1),
            _ => {}
        }
        while next_entry(&mut scanner) {
            let term = ParsedTerm::read(&mut scanner, None)?;
            least = least.max(term.least_dimension());
            if let Some(dimension) = term.dimension {
                return Ok(dimension);
            } else if matches!(statement, Statement::Rule) {
                if !eat_arrow(&mut scanner) {
                    return Ok(if at_statement_end(&mut scanner) { least } else { 1 });
                }
                let atom = term.nodes.value(0);
                *if atom.is_epsilon && atom.marks.is_empty() { &mut has_epsilon } else { &mut has_leaf } =
                    true;
                scanner.skip_blanks().name("a state")?;
                break;
            }
        }
    }
    Ok(if has_epsilon && !has_leaf { 1 } else { least })
}

impl<'a> Reader<'a> {
    fn dimension(&mut self) -> Result<()> {
        let (offset, known) = (self.scanner.offset, self.draft.alphabet().dimension());
        if read_dimension(&mut self.scanner)? == known {
            return Ok(());
        }
        let source = if self.is_given { "the target" } else { "the text above" };
        Err(self.scanner.error_at(offset, format_args!("{source} has dimension {known}")))
    }

    fn symbols(&mut self) -> Result<()> {
        if self.draft.has_rules() {
            return Err(self.scanner.error("`symbols:` must come before the rules"));
        }
        self.is_declared = true;
        while next_entry(&mut self.scanner) {
            if self.draft.alphabet().dimension() == 1 {
                self.letter(self.is_given)?;
            } else if let Some(atom) = self.node(self.is_given)?.0.first_name(1) {
                return Err(self.scanner.error_at(atom.offset, "a declared symbol has a dot for each child"));
            }
        }
        Ok(())
    }

    fn accepting(&mut self) -> Result<()> {
        let names = self.accepting.get_or_insert_default();
        while next_entry(&mut self.scanner) {
            let offset = self.scanner.offset;
            names.push((self.scanner.name("a state")?, offset));
        }
        Ok(())
    }

    fn rule(&mut self) -> Result<()> {
        let (offset, is_fixed) = (self.scanner.offset, self.is_given || self.is_declared);
        let is_word = self.draft.alphabet().dimension() == 1;
        let (symbol, children) = if is_word { self.word_lhs(is_fixed) } else { self.tree_lhs(is_fixed) }?;
        if !eat_arrow(&mut self.scanner) {
            return Err(self.scanner.expected("`->`"));
        }
        let destination = self.state()?;
        self.draft.add_rule(symbol, &children, destination, offset);
        Ok(())
    }

    /// A symbol over states.
    fn tree_lhs(&mut self, is_fixed: bool) -> Result<(Symbol, Vec<State>)> {
        let (term, symbol, children) = self.node(is_fixed)?;
        let mut states = Vec::with_capacity(children.len());
        for child in children {
            let atom = term.nodes.value(child);
            if !atom.marks.is_empty() || term.nodes.successor(child, term.least_dimension()).is_some() {
                let message = "the children in a rule are states, which have no marks and no children";
                return Err(self.scanner.error_at(atom.offset, message));
            }
            states.push(self.draft.state(atom.name.clone()));
        }
        Ok((symbol, states))
    }

    /// The empty word, or a state and the letter that follows it.
    fn word_lhs(&mut self, is_fixed: bool) -> Result<(Symbol, Vec<State>)> {
        let mut ahead = self.scanner;
        ahead.eat(EMPTY_WORD);
        if eat_arrow(&mut ahead) {
            self.scanner.eat(EMPTY_WORD);
            return Ok((Alphabet::START, Vec::new()));
        }
        let state = self.state()?;
        next_entry(&mut self.scanner);
        Ok((self.letter(is_fixed)?, vec![state]))
    }

    fn node(&mut self, is_fixed: bool) -> Result<(ParsedTerm<'a>, Symbol, Vec<usize>)> {
        let term = ParsedTerm::read(&mut self.scanner, Some(self.draft.alphabet().dimension()))?;
        let mut symbols = Symbols::new(&mut self.draft.nfta.alphabet, is_fixed);
        let (symbol, children) = symbols.resolve(self.scanner.text, &term, 0)?;
        Ok((term, symbol, children))
    }

    fn letter(&mut self, is_fixed: bool) -> Result<Symbol> {
        let offset = self.scanner.offset;
        let label = Label::ranked(self.scanner.name("a letter, as in `P,a -> Q`")?, 1);
        let symbol = Symbols::new(&mut self.draft.nfta.alphabet, is_fixed).find(label);
        symbol.map_err(|error| error.at(self.scanner.text, offset))
    }

    fn state(&mut self) -> Result<State> {
        Ok(self.draft.state(self.scanner.skip_blanks().name("a state")?))
    }

    fn finish(mut self) -> Result<Draft<'a>> {
        let Some(names) = self.accepting else {
            if let Some(state) = self.draft.find_state(DEFAULT_ACCEPTING) {
                self.draft.accept(state);
            } else if self.draft.has_rules() {
                return Err(self.scanner.error("no state accepts: add `accepting: …` or a state `F`"));
            } else if !self.is_given {
                return Err(self.scanner.error("there is no rule"));
            }
            return Ok(self.draft);
        };
        for (name, offset) in names {
            let missing = || format!("the accepting state {} occurs in no rule", excerpt(&name));
            let state =
                self.draft.find_state(&name).ok_or_else(|| self.scanner.error_at(offset, missing()))?;
            self.draft.accept(state);
        }
        Ok(self.draft)
    }
}

pub(super) fn write(named: Named<'_>) -> Result<String> {
    let (dfta, alphabet) = (named.dfta, named.dfta.alphabet());
    let names =
        Vec::from_iter(named.distinct_names(|_| true).iter().map(|name| write_name(name).into_owned()));
    let name = |state: &State| &names[state.index()];
    let (mut rules, mut is_used) = (String::new(), vec![false; dfta.state_count()]);
    for rule in dfta.rules() {
        rule.children.iter().chain([&rule.destination]).for_each(|state| is_used[state.index()] = true);
        let children = Vec::from_iter(rule.children.iter().map(name));
        rules +=
            &format!("{} -> {}\n", write_node(alphabet, rule.symbol, &children), name(&rule.destination));
    }
    let symbols = alphabet.symbols().skip(alphabet.hidden_nodes()).map(|s| write_symbol(alphabet, s));
    let accepting = dfta.states().filter(|&state| dfta.is_accepting(state) && is_used[state.index()]);
    let symbols = declaration("symbols:", symbols);
    let accepting = declaration("accepting:", accepting.map(|state| name(&state).clone()));
    Ok(format!("dimension: {}\n{symbols}{accepting}\n{rules}", alphabet.dimension()))
}

/// A list under its keyword, which is repeated on each line.
fn declaration(keyword: &str, entries: impl Iterator<Item = String>) -> String {
    const WIDTH: usize = 100;
    let mut text = keyword.to_owned();
    let mut used = 0;
    for entry in entries {
        if used > 0 && keyword.len() + used + entry.len() >= WIDTH {
            text += &format!("\n{keyword}");
            used = 0;
        }
        text += &format!(" {entry}");
        used += 1 + entry.len();
    }
    text + "\n"
}
