//! The practice targets that a server is started with.

use std::path::{Path, PathBuf};

use arboracle_automata::Dfta;
use arboracle_automata::format::{self, Format, FormatError, ReadOptions};
use arboracle_proto::v1::{self, Policy, Source};

use super::spec::{self, ALL_SOURCES, OfferError};
use crate::ledger::NewTarget;
use crate::limits::Limits;

/// A practice target that a server is started with.
///
/// ```
/// use arboracle_automata::format::parse_automaton;
/// use arboracle_server::{Config, Offer};
///
/// let even = parse_automaton("even.fta", "accepting: E\nε -> E\nE,a -> O\nO,a -> E", None)?;
/// let config = Config::embedded(vec![Offer { eq_cost: 100, ..Offer::new("even", even) }]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Offer {
    /// The name by which a learner starts a run.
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
        Self::parse(path, &format::read_text(path)?, ReadOptions::default())
    }

    /// One offer for each file in a folder that has the extension of an automaton and is not hidden.
    pub fn from_folder(folder: &Path) -> Result<Vec<Self>, OfferError> {
        Self::from_folder_with(folder, ReadOptions::default())
    }

    /// Like [`from_folder`](Self::from_folder), with choices of how to read the files.
    pub fn from_folder_with(folder: &Path, options: ReadOptions) -> Result<Vec<Self>, OfferError> {
        let entries =
            std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut files: Vec<PathBuf> =
            entries.map_err(|cause| OfferError::Folder { path: folder.into(), cause })?;
        files.retain(|file| {
            Format::from_path(file).is_some() && !stem(file).starts_with('.') && !file.is_dir()
        });
        files.sort_by_key(|file| (stem(file), file.clone()));
        if let Some([first, second]) = files.array_windows().find(|[a, b]| stem(a) == stem(b)) {
            let (first, second) = (first.clone(), second.clone());
            return Err(OfferError::Namesakes { name: stem(&first), first, second });
        }
        files.iter().map(|file| Ok(Self::parse(file, &format::read_text(file)?, options)?)).collect()
    }

    pub(crate) fn parse(path: &Path, text: &str, options: ReadOptions) -> Result<Self, FormatError> {
        let file = format::parse_file(&format::file_name(path), text, None, options)?;
        file.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(Self::described(path, text, file.automaton))
    }

    /// The automaton that was read from a file's text, named after the file and described by its leading comment.
    pub fn described(path: &Path, text: &str, automaton: Dfta) -> Self {
        let description = format::description(text).unwrap_or_default().to_owned();
        Self { description, ..Self::new(stem(path), automaton) }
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
        spec::list_automaton(&terms, &self.automaton)
    }

    /// The target as the ledger stores it.
    pub(crate) fn stored(self, limits: &Limits) -> Result<NewTarget, OfferError> {
        let seed = self.seed;
        let (listing, minimal) = self.list()?;
        spec::stored(listing, seed, &minimal, limits)
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().trim().to_owned()
}
