//! The words of a grammar file. Code, in whichever language, is one word.

use crate::format::text::{Result, Scanner, is_line_end};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Token<'a> {
    Identifier(&'a str),
    /// What stands in single or double quotes, without its escapes.
    Literal {
        quote: char,
        text: String,
    },
    /// An identifier before a colon.
    Head(&'a str),
    /// Such as `%token`, without the percent sign.
    Directive(&'a str),
    /// `%%`.
    Section,
    /// Code, a type in angle brackets or a name in square ones: nothing that changes the language.
    Ignored,
    Number,
    Other(char),
}

pub(super) fn is_identifier_part(c: char) -> bool {
    c.is_alphanumeric() || "_.-".contains(c)
}

fn skip_space<'s, 'a>(scanner: &'s mut Scanner<'a>) -> Result<&'s mut Scanner<'a>> {
    scanner.skip_space(&["//", "#line"], Some(("/*", "*/")))
}

/// The next token and its offset.
pub(super) fn next<'a>(scanner: &mut Scanner<'a>) -> Result<Option<(Token<'a>, usize)>> {
    let start = *skip_space(scanner)?;
    let Some(first) = scanner.peek() else { return Ok(None) };
    let token = if scanner.eat("%%") {
        Token::Section
    } else if scanner.eat("%{") {
        skip_code(scanner, start, "%}")?
    } else if scanner.eat("%?{") || scanner.eat("{") {
        skip_code(scanner, start, "}")?
    } else if scanner.eat("%") {
        Token::Directive(scanner.take_while(is_identifier_part))
    } else if first == '\'' || first == '"' {
        let length = literal_length(scanner.rest())
            .ok_or_else(|| start.error("this quote is not closed on its line"))?;
        Token::Literal { quote: first, text: unescape(&scanner.take(length)[1..length - 1]) }
    } else if first == '<' {
        skip_type(scanner)?
    } else if skip_reference(scanner) {
        Token::Ignored
    } else if first.is_ascii_digit() {
        scanner.take_while(char::is_alphanumeric);
        Token::Number
    } else if first != '-' && is_identifier_part(first) {
        let (name, mut ahead) = (scanner.take_while(is_identifier_part), *scanner);
        skip_reference(skip_space(&mut ahead)?);
        if skip_space(&mut ahead)?.eat(":") {
            *scanner = ahead;
            Token::Head(name)
        } else {
            Token::Identifier(name)
        }
    } else {
        scanner.take(first.len_utf8());
        Token::Other(first)
    };
    Ok(Some((token, start.offset)))
}

/// Skips a `[name]`, by which an action refers to a symbol. It is attached to the symbol or stands after it.
fn skip_reference(scanner: &mut Scanner<'_>) -> bool {
    let mut ahead = *scanner;
    let is_one = ahead.eat("[")
        && !ahead.skip_blanks().take_while(is_identifier_part).is_empty()
        && ahead.skip_blanks().eat("]");
    is_one.then(|| *scanner = ahead).is_some()
}

fn skip_type<'a>(scanner: &mut Scanner<'_>) -> Result<Token<'a>> {
    let (mut depth, mut previous) = (0, ' ');
    let closes = |c: char| {
        depth += i64::from(c == '<') - i64::from(c == '>' && previous != '-');
        previous = c;
        depth == 0
    };
    scanner.take(1 + scanner.rest().find(closes).ok_or_else(|| scanner.error("this `<` is never closed"))?);
    Ok(Token::Ignored)
}

/// Skips code up to its `closing`, which does not count within braces, strings and comments.
fn skip_code<'a>(scanner: &mut Scanner<'_>, start: Scanner<'_>, closing: &str) -> Result<Token<'a>> {
    let mut depth = 0_usize;
    while !(depth == 0 && skip_space(scanner)?.eat(closing)) {
        let next = skip_space(scanner)?
            .peek()
            .ok_or_else(|| start.error(format_args!("this code has no `{closing}`")))?;
        match next {
            // The braces of a prologue need not match.
            '{' if closing == "}" => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        // An apostrophe that closes no short character literal is something else, such as a lifetime in Rust.
        let reach = if next == '\'' { scanner.rest().floor_char_boundary(12) } else { scanner.rest().len() };
        let literal = matches!(next, '"' | '\'').then(|| literal_length(&scanner.rest()[..reach])).flatten();
        if next == '"' && literal.is_none() {
            return Err(scanner.error("this quote is not closed on its line"));
        }
        scanner.take(literal.unwrap_or(next.len_utf8()));
    }
    Ok(Token::Ignored)
}

/// The length, with both quotes, of the literal that `text` starts with. A backslash may continue it on the next line.
fn literal_length(text: &str) -> Option<usize> {
    let mut characters = text.char_indices().peekable();
    let (_, quote) = characters.next()?;
    loop {
        match characters.next()? {
            (at, c) if c == quote => return Some(at + 1),
            (_, '\\') if characters.next()?.1 == '\r' => drop(characters.next_if(|&(_, c)| c == '\n')),
            (_, c) if is_line_end(c) => return None,
            _ => {}
        }
    }
}

/// C's escapes that are a letter, each with its character.
pub(super) const ESCAPES: [(char, char); 7] =
    [('n', '\n'), ('t', '\t'), ('r', '\r'), ('a', '\x07'), ('b', '\x08'), ('f', '\x0c'), ('v', '\x0b')];

fn unescape(escaped: &str) -> String {
    let (mut text, mut characters) = (String::new(), escaped.chars().peekable());
    while let Some(c) = characters.next() {
        let Some(kind) = characters.next_if(|_| c == '\\') else {
            text.push(c);
            continue;
        };
        let (radix, digits) = match kind {
            '0'..='7' => (8, 2),
            'x' => (16, 2),
            'u' => (16, 4),
            'U' => (16, 8),
            _ => (0, 0),
        };
        let digits =
            std::iter::from_fn(|| characters.next_if(|c| c.is_digit(radix))?.to_digit(radix)).take(digits);
        let code = digits.fold(kind.to_digit(8), |code, digit| Some(code.unwrap_or(0) * radix + digit));
        let letter = ESCAPES.iter().find(|escape| escape.0 == kind).map(|escape| escape.1);
        text.push(code.and_then(char::from_u32).or(letter).unwrap_or(kind));
    }
    text
}
