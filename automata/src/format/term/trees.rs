//! Terms, words and sentences.

use std::borrow::Cow;

use hashbrown::HashSet;

use super::name::{EMPTY_WORD, HOLE, bare_length};
use super::symbols::{Symbols, write_atom, write_node};
use super::syntax::{MAX_TERM_NODES, ParsedTerm, skip_space};
use crate::format::text::{ErrorKind, FormatError, Result, Scanner, excerpt};
use crate::tree::{Alphabet, Context, Forest, Frame, Label, Structure, Symbol, Tree};

/// Stands for the hole while a context is written.
const HOLE_SYMBOL: Symbol = Symbol(u32::MAX);

/// Reads a term, or in dimension 1 a word. After an error the forest is as before.
///
/// ```
/// use arboracle_automata::{Alphabet, Forest, format};
///
/// let (alphabet, mut forest) = (Alphabet::words(["a", "b"]), Forest::new());
/// let word = format::parse_term("abb", &alphabet, &mut forest)?;
/// assert_eq!(format::write_term(&alphabet, &forest, word)?, "a,b,b");
/// # Ok::<(), format::FormatError>(())
/// ```
pub fn parse_term(text: &str, alphabet: &Alphabet, forest: &mut Forest) -> Result<Tree> {
    let mut scanner = Scanner::new(text);
    if alphabet.dimension() == 1 {
        let (text, mut letters) = (scanner.text, Vec::new());
        split_word(&mut scanner, has_only_characters(alphabet), |name, offset| {
            let letter = Symbols::Fixed(alphabet).find(Label::ranked(name, 1));
            letter.map(|letter| letters.push(letter)).map_err(|error| error.at(text, offset))
        })?;
        return Ok(forest.word(letters));
    }
    let term = read_whole(&mut scanner, Some(alphabet.dimension()))?;
    build(scanner.text, &term, &mut Symbols::Fixed(alphabet), forest)
}

/// Reads a term of a dimension above 1 without an alphabet, and gives the alphabet of its symbols.
pub fn parse_lone_term(text: &str, forest: &mut Forest) -> Result<(Alphabet, Tree)> {
    let mut scanner = Scanner::new(text);
    let term = read_whole(&mut scanner, None)?;
    let mut alphabet = Alphabet::new(term.least_dimension());
    let tree = build(scanner.text, &term, &mut Symbols::Growing(&mut alphabet), forest)?;
    Ok((alphabet, tree))
}

fn read_whole<'a>(scanner: &mut Scanner<'a>, dimension: Option<u8>) -> Result<ParsedTerm<'a>> {
    let term = ParsedTerm::read(skip_space(scanner)?, dimension)?;
    if skip_space(scanner)?.is_done() { Ok(term) } else { Err(scanner.expected("the end of the term")) }
}

/// Adds a parsed tree to a forest.
pub(crate) fn build(
    text: &str,
    term: &ParsedTerm,
    symbols: &mut Symbols,
    forest: &mut Forest,
) -> Result<Tree> {
    let nodes = 0..term.nodes.len();
    let resolved = nodes.map(|node| symbols.resolve(text, term, node)).collect::<Result<Vec<_>>>()?;
    let mut trees = vec![Tree(0); resolved.len()];
    let mut buffer = Vec::new();
    for (node, (symbol, children)) in resolved.into_iter().enumerate().rev() {
        buffer.clear();
        buffer.extend(children.into_iter().map(|child| trees[child]));
        trees[node] = forest.add(symbol, &buffer);
    }
    Ok(trees[0])
}

/// Visits each letter of a word with its offset. Commas or blanks stand between them. With `by_character` they need
/// neither, and each is one character unless it is quoted.
pub(crate) fn split_word<'a>(
    scanner: &mut Scanner<'a>,
    by_character: bool,
    mut visit: impl FnMut(Cow<'a, str>, usize) -> Result<()>,
) -> Result<()> {
    let mut after_comma = false;
    loop {
        scanner.take_while(char::is_whitespace);
        let offset = scanner.offset;
        if scanner.is_done() && !after_comma {
            return Ok(());
        } else if scanner.sees("\"") {
            Some(scanner.quoted()?)
                .filter(|name| !name.is_empty())
                .map(|name| visit(name, offset))
                .transpose()?;
        } else if scanner.sees("[") && !by_character && bare_length(scanner.rest()) > 0 {
            visit(scanner.take(bare_length(scanner.rest())).into(), offset)?;
        } else {
            match scanner.take_while(|c| c != ',' && !c.is_whitespace()) {
                "" => return Err(scanner.expected("a letter")),
                EMPTY_WORD => {}
                run if by_character => {
                    run.match_indices(|_| true).try_for_each(|(start, c)| visit(c.into(), offset + start))?
                }
                name => visit(name.into(), offset)?,
            }
        }
        scanner.take_while(char::is_whitespace);
        after_comma = scanner.eat(",");
    }
}

/// Splits a sentence into the names of an alphabet's leaves, for [`yields::parse`](crate::yields::parse).
///
/// Blanks stand between the words, and may be left out beside punctuation or if every word is one character.
pub fn parse_sentence(text: &str, alphabet: &Alphabet) -> Result<Vec<String>> {
    let leaves = alphabet.labels().iter().filter(|label| label.shape.rank() == 0 && !label.is_empty_leaf());
    let words: HashSet<&str> = leaves.map(|label| label.name.as_str()).collect();
    let (mut scanner, mut sentence) = (Scanner::new(text), Vec::new());
    let longest = words.iter().map(|word| word.len()).max().unwrap_or(0);
    let is_word_part = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() || c == '_');
    while !scanner.skip_space(&[], None)?.is_done() {
        let (start, rest) = (scanner, scanner.rest());
        let is_whole = |&end: &usize| {
            let Some((word, after)) = rest.split_at_checked(end) else { return false };
            let is_inside = is_word_part(word.chars().next_back()) && is_word_part(after.chars().next());
            // Letters may run together, as in `abab`.
            let is_letter = |letter: &str| words.contains(letter);
            let runs_on =
                || word.chars().count() == 1 && after.matches(|_| true).next().is_some_and(is_letter);
            words.contains(word) && (!is_inside || runs_on())
        };
        let mut ahead = scanner;
        if let Some(word) =
            scanner.sees("\"").then(|| ahead.quoted().ok()).flatten().filter(|word| words.contains(&**word))
        {
            sentence.push(word.into_owned());
            scanner = ahead;
        } else if let Some(end) = (1..=longest).rev().find(is_whole) {
            sentence.push(scanner.take(end).to_owned());
        } else if !scanner.eat(EMPTY_WORD) {
            let before = &start.text[..start.offset];
            let offset = if is_word_part(start.peek()) {
                before.trim_end_matches(|c| is_word_part(Some(c))).len()
            } else {
                start.offset
            };
            let word = excerpt(Scanner { offset, ..start }.take_while(|c| !c.is_whitespace()));
            let error =
                FormatError::new(ErrorKind::UnknownSymbol, format_args!("the language has no word {word}"));
            return Err(error.at(start.text, offset));
        }
    }
    Ok(sentence)
}

/// Whether every letter is one character.
pub(crate) fn has_only_characters(alphabet: &Alphabet) -> bool {
    alphabet.labels().iter().all(|label| label.name.chars().nth(1).is_none())
}

/// The nodes of a tree, one by one. A word comes without its start leaf, and starts at the root.
pub(crate) fn unfold(alphabet: &Alphabet, forest: &Forest, tree: Tree) -> Result<Structure<Symbol>> {
    if forest.size(tree) > MAX_TERM_NODES {
        let message = format!("the tree has more than {MAX_TERM_NODES} nodes, too many to write out");
        return Err(FormatError::new(ErrorKind::Limit, message));
    } else if alphabet.dimension() == 1 {
        return Ok(Structure::chain(forest.letters(tree)));
    }
    let mut trees = Structure::new([tree]);
    for node in 0..forest.size(tree) as usize {
        let tree = *trees.value(node);
        if let children @ [_, ..] = forest.children(tree) {
            let shape = alphabet.label(forest.symbol(tree)).shape.links();
            trees.push_children(node, alphabet.dimension(), shape, children.iter().copied());
        }
    }
    Ok(trees.map(|tree| forest.symbol(tree)))
}

pub(crate) fn write_structure(alphabet: &Alphabet, structure: &Structure<Symbol>) -> String {
    if structure.len() == 0 {
        return EMPTY_WORD.to_owned();
    }
    structure
        .write(|&symbol| if symbol == HOLE_SYMBOL { HOLE.into() } else { write_atom(alphabet.label(symbol)) })
}

/// The text that [`parse_term`] reads. A tree of more than 2 million nodes is refused.
pub fn write_term(alphabet: &Alphabet, forest: &Forest, tree: Tree) -> Result<String> {
    Ok(write_structure(alphabet, &unfold(alphabet, forest, tree)?))
}

/// A context as a term, with `□` for its hole.
pub fn write_context(alphabet: &Alphabet, forest: &Forest, context: Context) -> Result<String> {
    let mut copy = Forest::new();
    let leaf = copy.add(HOLE_SYMBOL, &[]);
    // A word's leaf is not written, so its hole has to stand above one.
    let mut tree = if alphabet.dimension() == 1 { copy.add(HOLE_SYMBOL, &[leaf]) } else { leaf };
    for frame in forest.frames(context) {
        let siblings: Vec<Tree> =
            frame.siblings.iter().map(|&sibling| copy.import(forest, sibling)).collect();
        let children: Vec<Tree> = Frame { siblings: &siblings, ..frame }.around(tree, |tree| tree).collect();
        tree = copy.add(frame.symbol, &children);
    }
    write_term(alphabet, &copy, tree)
}

/// A tree of any size, as one equation such as `t2 = f(t1,t1)` for each distinct subtree. The last is the tree.
pub fn write_shared(alphabet: &Alphabet, forest: &Forest, tree: Tree) -> Vec<String> {
    let subtrees = forest.subtrees([tree]);
    let name = |tree: &Tree| format!("t{}", subtrees.partition_point(|earlier| earlier < tree));
    let equation = |tree: &Tree| {
        let children: Vec<String> = forest.children(*tree).iter().map(name).collect();
        format!("{} = {}", name(tree), write_node(alphabet, forest.symbol(*tree), &children))
    };
    subtrees.iter().map(equation).collect()
}
