use arboracle_automata::generate::Spec;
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
