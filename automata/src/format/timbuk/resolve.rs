//! Settling what the dialects disagree on: whether `q.` is a name, and whether `x -> q` starts from a state.

use std::borrow::Cow;

use hashbrown::HashSet;

use crate::automaton::State;
use crate::format::draft::Draft;
use crate::format::text::{Result, Scanner, excerpt};
use crate::tree::{Alphabet, Label, Symbol};

pub(super) struct Name<'a> {
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
    pub offset: usize,
}

pub(super) struct Transition<'a> {
    pub symbol: Name<'a>,
    /// `None` without parentheses.
    pub children: Option<Vec<Name<'a>>>,
    pub destination: Name<'a>,
    /// Whether it ends with a full stop, which may belong to the destination.
    pub has_stop: bool,
}

/// The sections of a file, as they were written.
#[derive(Default)]
pub(super) struct Contents<'a> {
    pub has_ops: bool,
    /// Each declared symbol, with its rank if that is given.
    pub symbols: Vec<(Name<'a>, Option<usize>)>,
    pub states: Vec<Name<'a>>,
    pub finals: Vec<Name<'a>>,
    pub transitions: Vec<Transition<'a>>,
    /// The first comment that libvata would read as a rule.
    pub percent_rule: Option<usize>,
}

impl Name<'_> {
    /// The name without its last character, if that may be a full stop.
    pub fn without_stop(&self) -> Option<&str> {
        self.text.strip_suffix('.').filter(|_| !self.is_quoted)
    }
}

impl<'a> Contents<'a> {
    pub fn resolve(mut self, scanner: Scanner<'_>) -> Result<Draft<'a>> {
        if let Some(offset) = self.percent_rule.filter(|_| self.symbols.is_empty()) {
            let message =
                "this may be a comment or a rule: put a blank after the `%`, or declare the symbol in `Ops`";
            return Err(scanner.error_at(offset, message));
        }
        self.drop_full_stops(&scanner)?;
        let mut draft = Draft::new(Alphabet::new(2));
        for name in self.state_names() {
            draft.state(name.text.clone());
        }
        let symbol = |draft: &mut Draft<'a>, name: &Name<'a>, rank: usize| -> Result<Symbol> {
            let symbol = draft.symbol(Label::ranked(&*name.text, rank as u32));
            symbol.map_err(|error| error.at(scanner.text, name.offset))
        };
        for (name, rank) in &self.symbols {
            rank.map(|rank| symbol(&mut draft, name, rank)).transpose()?;
        }
        let sources = self.epsilon_sources(&scanner, &draft)?;
        let state = |draft: &mut Draft<'a>, name: &Name<'a>| draft.state(name.text.clone());
        for name in &self.finals {
            let state = state(&mut draft, name);
            draft.accept(state);
        }
        for Transition { symbol: name, children, destination, .. } in &self.transitions {
            let destination = state(&mut draft, destination);
            if children.is_none() && sources.contains(&*name.text) {
                let source = state(&mut draft, name);
                draft.nfta.add_epsilon(source, destination);
                continue;
            }
            let children: Vec<State> =
                children.iter().flatten().map(|child| state(&mut draft, child)).collect();
            let symbol = symbol(&mut draft, name, children.len())?;
            draft.add_rule(symbol, &children, destination, name.offset);
        }
        Ok(draft)
    }

    fn state_names(&self) -> impl Iterator<Item = &Name<'a>> {
        let used = self
            .transitions
            .iter()
            .flat_map(|rule| rule.children.iter().flatten().chain([&rule.destination]));
        self.states.iter().chain(&self.finals).chain(used)
    }

    /// Some tools end each clause with a full stop, and libvata takes that for part of a name. So `q.` is a name where it
    /// also stands within a clause or is declared beside `q`. It is `q` if all rules end so, or if only `q` is declared.
    fn drop_full_stops(&mut self, scanner: &Scanner<'_>) -> Result<()> {
        if self.state_names().all(|name| name.without_stop().is_none()) {
            return Ok(());
        }
        let texts = |names: &mut dyn Iterator<Item = &Name<'a>>| {
            HashSet::<Cow<'a, str>>::from_iter(names.map(|name| name.text.clone()))
        };
        let (all, declared) = (texts(&mut self.state_names()), texts(&mut self.states.iter()));
        let listed = [&self.states, &self.finals].into_iter().flat_map(|list| list.iter().rev().skip(1));
        let within =
            texts(&mut listed.chain(self.transitions.iter().flat_map(|rule| rule.children.iter().flatten())));
        let all_stop = self.transitions.iter().all(|rule| rule.has_stop);
        let destinations = self.transitions.iter_mut().map(|rule| &mut rule.destination);
        for name in self.states.last_mut().into_iter().chain(self.finals.last_mut()).chain(destinations) {
            let Some(short) = name.without_stop() else { continue };
            if within.contains(&name.text) || declared.contains(short) && declared.contains(&name.text) {
                continue;
            } else if all_stop || declared.contains(short) {
                name.text = short.to_owned().into();
            } else if all.contains(short) {
                let (long, short) = (excerpt(&name.text), excerpt(short));
                let message = format!(
                    "{long} may be a state, or {short} and a full stop: list the states after `States`"
                );
                return Err(scanner.error_at(name.offset, message));
            }
        }
        Ok(())
    }

    /// The names x for which `x -> q` is an epsilon rule. libvata has none, and may give a state the name of a constant.
    fn epsilon_sources(&self, scanner: &Scanner<'_>, draft: &Draft<'_>) -> Result<HashSet<&str>> {
        let shows_constant = |rule: &&Transition<'_>| match &rule.children {
            Some(children) => children.is_empty(),
            None => {
                rule.symbol.text == rule.destination.text || draft.find_state(&rule.symbol.text).is_none()
            }
        };
        let mut constants: HashSet<&str> =
            self.transitions.iter().filter(shows_constant).map(|rule| &*rule.symbol.text).collect();
        constants.extend(
            self.symbols
                .iter()
                .filter(|(_, rank)| rank.is_none_or(|rank| rank == 0))
                .map(|(name, _)| &*name.text),
        );
        let declared: HashSet<&str> = self.states.iter().map(|name| &*name.text).collect();
        let mut sources = HashSet::new();
        for Transition { symbol: Name { text, offset, .. }, .. } in
            self.transitions.iter().filter(|rule| rule.children.is_none())
        {
            let is_open =
                self.symbols.is_empty() && !declared.contains(&**text) && text.parse::<i64>().is_ok();
            // Without any constant there would be no tree, and with empty lists and numbers the file is one of libvata's.
            if constants.is_empty()
                || constants.contains(&**text)
                || is_open && self.has_ops && declared.is_empty()
            {
                continue;
            } else if is_open {
                let name = excerpt(text);
                let message = format!(
                    "{name} may be a constant or a state: write `{text}()`, or list it after `States`"
                );
                return Err(scanner.error_at(*offset, message));
            }
            sources.insert(&**text);
        }
        Ok(sources)
    }
}
