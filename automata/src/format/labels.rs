//! The labels that people put on the edges of a drawn word automaton: lists, ranges and ε.

use super::term::quote;
use super::text::{Scanner, excerpt};

/// The most letters in a range of numbers.
const MAX_RANGE: u32 = 1 << 16;

/// Whether a label stands for the empty word.
pub(super) fn is_epsilon(label: &str) -> bool {
    ["ε", "ɛ", "ϵ", "𝜀", "λ", "Λ", "eps", "<eps>", "epsilon", "<epsilon>"].contains(&label)
}

/// The letters of a range such as `a-f`, `0..9` or `10-12`.
fn range(label: &str) -> Option<Vec<String>> {
    let (first, last) = ["...", "..", "…", "-", "–"].iter().find_map(|dash| label.split_once(dash))?;
    let (first, last) = (first.trim(), last.trim());
    let number = |text: &str| text.parse::<u32>().ok().filter(|number| number.to_string() == text);
    if let (Some(first), Some(last)) = (number(first), number(last)) {
        return (first < last && last - first < MAX_RANGE)
            .then(|| (first..=last).map(|n| n.to_string()).collect());
    }
    let (first, last): (char, char) = (first.parse().ok()?, last.parse().ok()?);
    let is_alike =
        [char::is_ascii_lowercase, char::is_ascii_uppercase].iter().any(|is| is(&first) && is(&last));
    (is_alike && first < last).then(|| (first..=last).map(String::from).collect())
}

/// The letters of a range such as `[a-f]`.
pub(super) fn bracketed_range(label: &str) -> Option<Vec<String>> {
    range(label.strip_prefix('[')?.strip_suffix(']')?)
}

/// The letters that a label offers, with `None` for the empty word, or why that is not clear.
pub(super) fn read_label(label: &str) -> Result<Vec<Option<String>>, String> {
    if label.chars().count() == 1 && !is_epsilon(label) && label != "Σ" {
        return Ok(vec![Some(label.to_owned())]);
    }
    let unclear = |kind: &str| {
        format!(
            "the label {} looks like {kind}; if every label is one letter, use --whole-labels",
            excerpt(label)
        )
    };
    let (mut scanner, mut letters) = (Scanner { text: label, offset: 0 }, Vec::new());
    loop {
        scanner.take_while(char::is_whitespace);
        if scanner.sees("\"") {
            letters.push(Some(
                scanner.quoted().map_err(|_| unclear("a quotation that is not closed"))?.into_owned(),
            ));
        } else {
            let entry = scanner.take(entry_length(scanner.rest())).trim_end();
            if let Some(range) = range(entry).or_else(|| bracketed_range(entry)) {
                letters.extend(range.into_iter().map(Some));
            } else if is_epsilon(entry) {
                letters.push(None);
            } else {
                letters.push(Some(
                    other_meaning(entry).map_or(Ok(entry), |kind| Err(unclear(kind)))?.to_owned(),
                ));
            }
        }
        scanner.take_while(char::is_whitespace);
        if letters.len() > MAX_RANGE as usize {
            return Err(format!("this label offers more than the limit of {MAX_RANGE} letters"));
        } else if scanner.is_done() {
            return Ok(letters);
        } else if !scanner.eat(",") {
            return Err(unclear("a list without its commas"));
        }
    }
}

/// The length of the text up to the first comma outside brackets.
fn entry_length(text: &str) -> usize {
    let mut depth = 0_usize;
    let ends = |&(at, c): &(usize, char)| {
        let is_alone = at == 0 && text[c.len_utf8()..].trim_start().starts_with(',');
        depth =
            (depth + usize::from("([{".contains(c) && !is_alone)).saturating_sub(")]}".contains(c).into());
        c == ',' && depth == 0
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

/// What an entry of a label may well mean, if not one letter.
fn other_meaning(entry: &str) -> Option<&'static str> {
    let characters = entry.chars().count();
    let is_dashed = characters == 3 && entry.chars().nth(1) == Some('-')
        || entry.starts_with("\\u") && entry.contains('-');
    match entry {
        "" => Some("a list with an entry missing"),
        "Σ" | "else" | "otherwise" | "lambda" | "..." | "…" => Some("shorthand for other letters"),
        _ if characters == 1 => None,
        _ if ["/", "→", "->", ";"].iter().any(|sign| entry.contains(sign)) => {
            Some("an input with an output, a weight or a stack operation, which an acceptor does not have")
        }
        _ if entry.contains(['|', '&', '\n', '\r'])
            || entry.starts_with(['[', '{', '¬', '~'])
            || is_dashed =>
        {
            Some("a set of letters or a formula, but only commas and ranges such as a-z are read")
        }
        _ if entry.matches('(').count() != entry.matches(')').count() => Some("a bracket that is not closed"),
        _ => None,
    }
}

/// A label that [`read_label`] reads as just these letters.
pub(super) fn write_label<'a>(letters: impl Iterator<Item = &'a str>) -> String {
    let entry = |letter: &str| {
        let twice = read_label(&format!("{letter}, {letter}"));
        let is_plain = twice
            .is_ok_and(|letters| letters.len() == 2 && letters.iter().all(|l| l.as_deref() == Some(letter)));
        if is_plain { letter.to_owned() } else { quote(letter) }
    };
    letters.map(entry).collect::<Vec<_>>().join(", ")
}
