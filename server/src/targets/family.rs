//! Ranked families: random targets that differ for each team.

use arboracle_automata::Dfta;
use arboracle_automata::generate::{self, Spec, SpecError};
use arboracle_proto::{Reason, v1};
use rand_chacha::ChaCha20Rng;
use tonic::Status;

/// The generator can fail to find a minimal automaton by bad luck. It tries again, so that no team loses its run to that.
const DRAWS: usize = 16;

/// Draws one instance of a family.
pub(crate) fn draw(family: &v1::Family, mut rng: ChaCha20Rng) -> Result<Dfta, Status> {
    let spec = Spec {
        dimension: family.dimension.try_into().unwrap_or(u8::MAX),
        states: family.states as usize,
        ranks: family.ranks.clone(),
        transitions: family.transitions.map(|transitions| transitions as usize),
    };
    let mut draws = (0..DRAWS).map(|_| generate::generate(&spec, &mut rng));
    let drawn =
        draws.find(|drawn| !matches!(drawn, Err(SpecError::NotFound))).unwrap_or(Err(SpecError::NotFound));
    drawn.map_err(|error| Reason::Malformed.status(error.to_string()))
}
