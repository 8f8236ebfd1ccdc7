//! Targets on their way into the catalogue.

use std::path::{Path, PathBuf};

use arboracle_automata::format::{self, Format, FormatError};
use arboracle_automata::{Alphabet, Dfta};
use arboracle_proto::v1::{self, Policy, Source};
use prost::Message;

use crate::config::{HYPOTHESIS_STATES, HYPOTHESIS_TRANSITIONS};
use crate::ledger::NewTarget;
use crate::{Limits, language};

const MAX_NAME_CHARS: usize = 100;
const MAX_DESCRIPTION_CHARS: usize = 500;
/// Low enough that no sum of costs overflows.
const MAX_EQ_COST: u64 = 1_000_000_000;
const ALL_SOURCES: [Source; 4] = [Source::Mq, Source::Eq, Source::Positive, Source::Negative];

/// A practice target that a server is started with.
#[derive(Clone, Debug)]
pub struct Offer {
    /// What starts a run.
    pub name: String,
    /// One line for people.
    pub description: String,
    /// The language. It need not be minimal.
    pub automaton: Dfta,
    /// The sources that a run may use.
    pub sources: Vec<Source>,
    /// The price of an equivalence query.
    pub eq_cost: u64,
    /// The most that a run may cost.
    pub budget: Option<u64>,
    /// How counterexamples are chosen.
    pub policy: Policy,
    /// Seeds random counterexamples.
    pub seed: u64,
}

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
        "{0:?} is no name: a name has 1 to {MAX_NAME_CHARS} characters, no control characters and no outer blanks"
    )]
    Name(String),
    #[error("an equivalence query may cost at most {MAX_EQ_COST}, not {0}")]
    EqCost(u64),
    #[error("`{name}` has {given} {what}, but a hypothesis may have only {most}, so nobody could solve it")]
    TooLarge { name: String, what: &'static str, given: usize, most: usize },
}

impl Offer {
    /// With all sources, no budget, smallest counterexamples and a price of 1 for an equivalence query.
    pub fn new(name: impl Into<String>, automaton: Dfta) -> Self {
        Self {
            name: name.into(),
            description: String::new(),
            automaton,
            sources: ALL_SOURCES.into(),
            eq_cost: 1,
            budget: None,
            policy: Policy::Smallest,
            seed: 0,
        }
    }

    /// The automaton in a file, named after the file and described by its leading comment.
    pub fn from_file(path: &Path) -> Result<Self, FormatError> {
        Self::parse(path, &format::read_text(path)?)
    }

    /// One offer for each file in a folder that has the extension of an automaton and is not hidden.
    pub fn from_folder(folder: &Path) -> Result<Vec<Self>, OfferError> {
        let entries =
            std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut files: Vec<PathBuf> =
            entries.map_err(|cause| OfferError::Folder { path: folder.into(), cause })?;
        files.retain(|file| {
            Format::from_path(file).is_some() && !stem(file).starts_with('.') && !file.is_dir()
        });
        files.sort_by_key(|file| (stem(file), file.clone()));
        if let Some([first, second]) = files.array_windows().find(|[a, b]| stem(a) == stem(b)) {
            return Err(OfferError::Namesakes {
                name: stem(first),
                first: first.clone(),
                second: second.clone(),
            });
        }
        files.iter().map(|file| Ok(Self::from_file(file)?)).collect()
    }

    pub(crate) fn parse(path: &Path, text: &str) -> Result<Self, FormatError> {
        let automaton = format::parse_automaton(&format::file_name(path), text, None)?;
        let description = format::description(text).unwrap_or_default().to_owned();
        Ok(Self { description, ..Self::new(stem(path), automaton) })
    }

    /// What learners are told, and the minimal automaton.
    pub(crate) fn list(self) -> Result<(v1::Target, Dfta), OfferError> {
        let terms = v1::AddTargetRequest {
            name: self.name,
            description: self.description,
            sources: self.sources.into_iter().map(i32::from).collect(),
            eq_cost: Some(self.eq_cost),
            budget: self.budget,
            policy: self.policy.into(),
            ..Default::default()
        };
        list_automaton(&terms, &self.automaton)
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().trim().to_owned()
}

/// Checks the name of a target or a team.
pub(crate) fn check_name(name: &str) -> Result<(), OfferError> {
    let fits = (1..=MAX_NAME_CHARS).contains(&name.chars().count());
    let plain = name == name.trim() && !name.contains(char::is_control);
    if fits && plain { Ok(()) } else { Err(OfferError::Name(name.into())) }
}

/// What learners are told of a target with these terms. Its id is opaque.
pub(crate) fn list(
    terms: &v1::AddTargetRequest,
    alphabet: &Alphabet,
    states: usize,
) -> Result<v1::Target, OfferError> {
    check_name(&terms.name)?;
    let eq_cost = terms.eq_cost.unwrap_or(1);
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
        policy: terms.policy().max(Policy::Smallest).into(),
        ranked: terms.ranked,
        states: terms.publish_states.then_some(states as u64),
        id: format!("{:016x}", rand::random::<u64>()),
        limits: None,
        opens: terms.opens,
        closes: terms.closes,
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
pub(crate) fn check_solvable(name: &str, minimal: &Dfta, limits: &Limits) -> Result<(), OfferError> {
    // Another numbering of the states takes up to three bytes for each, and the rest of a request a few more.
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

impl NewTarget {
    pub(crate) fn single(
        listing: v1::Target,
        seed: u64,
        minimal: &Dfta,
        limits: &Limits,
    ) -> Result<Self, OfferError> {
        check_solvable(&listing.name, minimal, limits)?;
        let (language, definition) = (Some(language::language_hash(minimal)), language::encode(minimal));
        Ok(Self { listing, seed, family: None, language, definition })
    }

    pub(crate) fn in_family(listing: v1::Target, name: &str, family: &v1::Family) -> Self {
        let definition = family.encode_to_vec();
        Self { listing, seed: rand::random(), family: Some(name.into()), language: None, definition }
    }
}
