//! Checking what a host specifies, and turning it into rows for the ledger.

use std::path::PathBuf;
use std::sync::Arc;

use arboracle_automata::format::FormatError;
use arboracle_automata::{Alphabet, Dfta};
use arboracle_proto::Reason;
use arboracle_proto::v1::add_target_request::Language;
use arboracle_proto::v1::{self, Policy, Source};
use prost::Message;
use rand::SeedableRng;
use rand_chacha::ChaCha20Rng;
use tonic::Status;

use super::{family, hypothesis, language};
use crate::ledger::{LedgerError, NewTarget};
use crate::limits::{HYPOTHESIS_STATES, HYPOTHESIS_TRANSITIONS, Limits};
use crate::names::has_visible_text;

const MAX_INSTANCES: u32 = 1000;
/// With smallest counterexamples at a price of 1, the best learners ask no membership query at all.
const RANKED_EQ_COST: u64 = 100;
const MAX_NAME_CHARS: usize = 100;
const MAX_DESCRIPTION_CHARS: usize = 500;
/// Low enough that no sum of costs overflows.
const MAX_EQ_COST: u64 = 1_000_000_000;
pub(super) const ALL_SOURCES: [Source; 4] = [Source::Mq, Source::Eq, Source::Positive, Source::Negative];

/// Why something cannot be hosted.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
#[non_exhaustive]
pub enum OfferError {
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error("cannot read the folder {}: {cause}", path.display())]
    Folder { path: PathBuf, cause: std::io::Error },
    #[error("{} and {} would both be the target `{name}`", first.display(), second.display())]
    Namesakes { name: String, first: PathBuf, second: PathBuf },
    #[error(
        "{0:?} is no name: a name has 1 to {MAX_NAME_CHARS} characters, some of them visible, no control characters and no outer blanks"
    )]
    Name(String),
    #[error("an equivalence query may cost at most {MAX_EQ_COST}, not {0}")]
    EqCost(u64),
    #[error("`{name}` has {given} {what}, but a hypothesis may have only {most}, so nobody could solve it")]
    TooLarge { name: String, what: &'static str, given: usize, most: usize },
}

impl From<OfferError> for Status {
    fn from(error: OfferError) -> Self {
        let reason =
            if matches!(error, OfferError::TooLarge { .. }) { Reason::TooLarge } else { Reason::Malformed };
        reason.status(error.to_string())
    }
}

/// The targets that a request adds: one, or the members of a family.
pub(crate) fn new_targets(
    mut terms: v1::AddTargetRequest,
    limits: &Limits,
) -> Result<Vec<NewTarget>, Status> {
    if terms.sources().count() != terms.sources.len() || terms.sources().any(|s| s == v1::Source::Unspecified)
    {
        return Err(Reason::Malformed.status("`sources` holds an unknown source"));
    }
    if Policy::try_from(terms.policy).is_err() {
        return Err(
            Reason::Malformed.status(format!("{} is not a policy that this teacher knows", terms.policy))
        );
    }
    if terms.ranked && terms.practice {
        return Err(Reason::Malformed.status("a target is either ranked or for practice"));
    }
    if terms.closes.is_some() && terms.opens > terms.closes {
        return Err(LedgerError::ClosesBeforeOpening.into());
    }
    match terms.language.take() {
        Some(Language::Automaton(wire)) => Ok(vec![single(&terms, wire, limits)?]),
        Some(Language::Family(family)) => members(terms, &family, limits),
        None => Err(Reason::Malformed.status("the request holds neither an automaton nor a family")),
    }
}

fn single(terms: &v1::AddTargetRequest, wire: v1::Automaton, limits: &Limits) -> Result<NewTarget, Status> {
    let alphabet = Arc::new(Alphabet::try_from(wire.alphabet.unwrap_or_default())?);
    let automaton = hypothesis::whole_automaton(&wire.hypothesis.unwrap_or_default(), &alphabet)?;
    let (listing, minimal) = list_automaton(terms, &automaton)?;
    let seed = if terms.ranked { rand::random() } else { terms.seed };
    Ok(stored(listing, seed, &minimal, limits)?)
}

fn members(
    terms: v1::AddTargetRequest,
    family: &v1::Family,
    limits: &Limits,
) -> Result<Vec<NewTarget>, Status> {
    check_name(&terms.name)?;
    if !(1..=MAX_INSTANCES).contains(&family.instances) {
        return Err(Reason::Malformed.status(format!("a family has 1 to {MAX_INSTANCES} instances")));
    }
    let trial = family::draw(family, ChaCha20Rng::from_seed(rand::random()))?;
    check_solvable(&terms.name, &trial, limits)?;
    let member = |number| {
        let name = format!("{}-{number}", terms.name);
        let member =
            v1::AddTargetRequest { name, ranked: !terms.practice, publish_states: true, ..terms.clone() };
        let listing = list(&member, trial.alphabet(), trial.state_count())?;
        let (definition, family) = (family.encode_to_vec(), Some(terms.name.clone()));
        Ok(NewTarget { listing, seed: rand::random(), family, language: None, definition })
    };
    (1..=family.instances).map(member).collect()
}

/// Checks the name of a target or a team.
pub(crate) fn check_name(name: &str) -> Result<(), OfferError> {
    let fits = (1..=MAX_NAME_CHARS).contains(&name.chars().count());
    let plain = name == name.trim() && has_visible_text(name) && !name.contains(char::is_control);
    if fits && plain { Ok(()) } else { Err(OfferError::Name(name.into())) }
}

/// What learners are told of a target with these terms. Its id is random.
fn list(terms: &v1::AddTargetRequest, alphabet: &Alphabet, states: usize) -> Result<v1::Target, OfferError> {
    check_name(&terms.name)?;
    let eq_cost = terms.eq_cost.unwrap_or(if terms.ranked { RANKED_EQ_COST } else { 1 });
    let policy = match terms.policy() {
        Policy::Unspecified if terms.ranked => Policy::Random,
        Policy::Unspecified => Policy::Smallest,
        chosen => chosen,
    };
    if eq_cost > MAX_EQ_COST {
        return Err(OfferError::EqCost(eq_cost));
    }
    let allowed = |source: &Source| match terms.sources[..] {
        [] => !terms.ranked || matches!(source, Source::Mq | Source::Eq),
        _ => terms.sources.contains(&(*source).into()),
    };
    Ok(v1::Target {
        name: terms.name.clone(),
        description: terms.description.chars().take(MAX_DESCRIPTION_CHARS).collect(),
        alphabet: Some(alphabet.into()),
        sources: ALL_SOURCES.into_iter().filter(allowed).map(i32::from).collect(),
        eq_cost,
        budget: terms.budget,
        policy: policy.into(),
        ranked: terms.ranked,
        states: terms.publish_states.then_some(states as u64),
        id: format!("{:016x}", rand::random::<u64>()),
        limits: None,
        opens: terms.opens,
        closes: terms.closes,
        credit: terms.credit,
    })
}

/// Minimises an automaton and lists it.
pub(crate) fn list_automaton(
    terms: &v1::AddTargetRequest,
    automaton: &Dfta,
) -> Result<(v1::Target, Dfta), OfferError> {
    let minimal = automaton.minimise();
    let mut listing = list(terms, minimal.alphabet(), minimal.state_count())?;
    if !listing.ranked {
        listing.id = language::automaton_hash(&minimal).to_hex()[..16].to_owned();
    }
    Ok((listing, minimal))
}

/// Checks that a team could send a minimal automaton whole.
fn check_solvable(name: &str, minimal: &Dfta, limits: &Limits) -> Result<(), OfferError> {
    // A team numbers the states its own way, so each number is counted at its widest. 64 bytes cover the rest.
    let numbers: usize = minimal.rules().map(|rule| rule.children.len() + 2).sum();
    let width = prost::length_delimiter_len(minimal.state_count().max(minimal.alphabet().len()));
    for (what, given, most) in [
        ("states", minimal.state_count(), HYPOTHESIS_STATES),
        ("transitions", minimal.rule_count(), HYPOTHESIS_TRANSITIONS),
        ("bytes", (numbers + minimal.state_count()) * width + 64, limits.request_bytes),
    ] {
        if given > most {
            return Err(OfferError::TooLarge { name: name.into(), what, given, most });
        }
    }
    Ok(())
}

/// A target outside a family, as the ledger stores it.
pub(super) fn stored(
    listing: v1::Target,
    seed: u64,
    minimal: &Dfta,
    limits: &Limits,
) -> Result<NewTarget, OfferError> {
    check_solvable(&listing.name, minimal, limits)?;
    let (language, definition) = (Some(language::language_hash(minimal)), language::encode(minimal));
    Ok(NewTarget { listing, seed, family: None, language, definition })
}
