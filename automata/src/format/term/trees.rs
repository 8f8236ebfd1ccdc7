//! Terms and words.

use super::name::{EMPTY_WORD, HOLE, bare_length};
use super::symbols::{Symbols, write_atom, write_node};
use super::syntax::{MAX_TERM_NODES, ParsedTerm, skip_space};
use crate::format::text::{ErrorKind, FormatError, Result, Scanner};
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
        let letters = read_word(&mut scanner, &mut Symbols::Fixed(alphabet), has_only_characters(alphabet))?;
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

/// Letters with commas or blanks between them. With `by_character` they need neither, and each is one character.
pub(crate) fn read_word(
    scanner: &mut Scanner,
    symbols: &mut Symbols,
    by_character: bool,
) -> Result<Vec<Symbol>> {
    let mut letters = Vec::new();
    let mut after_comma = false;
    loop {
        scanner.take_while(char::is_whitespace);
        if scanner.is_done() && !after_comma {
            return Ok(letters);
        }
        let (text, offset) = (scanner.text, scanner.offset);
        let mut add = |name: &str, offset| {
            let letter = symbols.find(Label::ranked(name, 1)).map_err(|error| error.at(text, offset));
            letter.map(|letter| letters.push(letter))
        };
        if scanner.sees("\"") {
            add(&scanner.quoted()?, offset)?;
        } else if scanner.sees("[") && !by_character && bare_length(scanner.rest()) > 0 {
            add(scanner.take(bare_length(scanner.rest())), offset)?;
        } else {
            match scanner.take_while(|c| c != ',' && !c.is_whitespace()) {
                "" => return Err(scanner.expected("a letter")),
                EMPTY_WORD => {}
                run if by_character => {
                    run.char_indices()
                        .try_for_each(|(start, c)| add(c.encode_utf8(&mut [0; 4]), offset + start))?;
                }
                name => add(name, offset)?,
            }
        }
        scanner.take_while(char::is_whitespace);
        after_comma = scanner.eat(",");
    }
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
