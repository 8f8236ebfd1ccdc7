//! Writing Timbuk, in libvata's dialect as far as that can spell the symbols.

use super::tokens::{bare_length, is_keyword};
use crate::format::names::Named;
use crate::format::term::{quote, write_atom};
use crate::format::text::{ErrorKind, FormatError, Result, excerpt};
use crate::tree::{Alphabet, Label};

/// Words become trees of unary symbols over a constant.
pub(in crate::format) fn write(named: Named<'_>) -> Result<String> {
    let (dfta, alphabet) = (named.dfta, named.dfta.alphabet());
    if alphabet.dimension() > 2 || alphabet.labels().iter().any(|label| !label.marks.is_empty()) {
        let message = "Timbuk holds neither foot marks nor trees of a dimension above 2: use .fta or .json";
        return Err(FormatError::new(ErrorKind::Unsupported, message));
    }
    let spell = |Label { name, .. }: &Label| if is_bare(name) { name.clone() } else { quote(name) };
    let mut symbols: Vec<String> = alphabet.labels().iter().map(spell).collect();
    if alphabet.dimension() == 1 {
        let mut start = "start".to_owned();
        while alphabet.find(&Label::ranked(&start, 1)).is_some() {
            start.push('_');
        }
        symbols[Alphabet::START.index()] = start;
    }
    let names = named
        .distinct_names(|name| !is_keyword(name) && name.chars().all(|c| c.is_alphanumeric() || c == '_'));
    let ops: String =
        symbols.iter().zip(alphabet.ranks()).map(|(name, rank)| format!(" {name}:{rank}")).collect();
    let states: String = names.iter().map(|name| format!(" {name}")).collect();
    let finals: String =
        dfta.states().filter(|&q| dfta.is_accepting(q)).map(|q| format!(" {}", names[q.index()])).collect();
    let mut text = format!("Ops{ops}\n\nAutomaton A\nStates{states}\nFinal States{finals}\nTransitions\n");
    for rule in dfta.rules() {
        let children: Vec<&str> = rule.children.iter().map(|child| names[child.index()].as_str()).collect();
        let children = if children.is_empty() { String::new() } else { format!("({})", children.join(",")) };
        text +=
            &format!("{}{children} -> {}\n", symbols[rule.symbol.index()], names[rule.destination.index()]);
    }
    Ok(text)
}

/// Whether a symbol's name reads back as itself without quotes.
fn is_bare(name: &str) -> bool {
    let is_led_by_separator = name.len() > 1 && name.starts_with([',', ';']);
    !name.is_empty() && !name.starts_with('"') && !is_led_by_separator && bare_length(name, "") == name.len()
}

/// Names the first symbol that libvata will not read as it is.
pub(in crate::format) fn caveat(alphabet: &Alphabet) -> Option<String> {
    let is_foreign = |name: &str| {
        !is_bare(name)
            || name.contains("->")
            || name.contains(|c: char| c.is_whitespace() || ":()".contains(c))
    };
    let label = alphabet.labels()[alphabet.hidden_nodes()..].iter().find(|label| is_foreign(&label.name))?;
    let name = excerpt(&if label.name.is_empty() { write_atom(label) } else { label.name.as_str().into() });
    Some(format!(
        "libvata cannot take the symbol {name}, so only Arboracle will read this Timbuk file as it is meant: for other \
         tools, give each symbol a name without blanks, colons, parentheses or arrows"
    ))
}
