//! `arboracle generate`.

use std::path::PathBuf;

use arboracle_automata::Dfta;
use arboracle_automata::format::Format;
use arboracle_automata::generate::{Spec, SpecError, generate};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::Exit;
use crate::save::{Destination, parse_format};

/// Make a seeded random minimal automaton of an exact size
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle generate --states 100 --letters 2 --seed 1 --out words.dot
  arboracle generate --dimension 3 --states 50 --ranks 0,0,1,2,5 --transitions 400 | arboracle learn -")]
pub struct Args {
    #[command(flatten)]
    size: Size,
    /// The same seed and size give the same automaton
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The file to write (.fta, .timbuk, .dot, .json, .y or .tag), or - for standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    /// The format to write, whatever the extension: fta, timbuk, dot, json, y or tag
    #[arg(long, value_parser = parse_format)]
    format: Option<Format>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

/// The options that make a [`Spec`].
#[derive(Clone, clap::Args)]
pub struct Size {
    /// The states, without the dead one
    #[arg(long, value_name = "N")]
    states: usize,
    /// 1 for words, 2 for ordinary trees, and so on [default: 1, or 2 with --ranks]
    #[arg(long, value_name = "D")]
    dimension: Option<u8>,
    /// For words, the number of letters [default: 2]
    #[arg(long, value_name = "N", conflicts_with = "ranks")]
    letters: Option<u16>,
    /// For trees, the rank of each symbol [default: 0,0,1,2]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    ranks: Vec<u32>,
    /// The transitions of a sparse automaton [default: all that the states and symbols allow]
    #[arg(long, value_name = "N")]
    transitions: Option<usize>,
}

impl Size {
    pub fn spec(&self) -> Spec {
        let dimension = self.dimension.unwrap_or(if self.ranks.is_empty() { 1 } else { 2 });
        let ranks = match self.letters {
            Some(letters) => vec![1; letters.into()],
            None if !self.ranks.is_empty() => self.ranks.clone(),
            None if dimension == 1 => vec![1, 1],
            None => vec![0, 0, 1, 2],
        };
        Spec { dimension, states: self.states, ranks, transitions: self.transitions }
    }
}

/// The automaton that `generate` makes from this seed.
pub fn instance(spec: &Spec, seed: u64) -> Result<Dfta, SpecError> {
    generate(spec, &mut ChaCha8Rng::seed_from_u64(seed))
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let destination = Destination::new(&self.out, self.format.or(self.json.then_some(Format::Json)))?;
        destination.write(&instance(&self.size.spec(), self.seed)?)?;
        Ok(Exit::Done)
    }
}
