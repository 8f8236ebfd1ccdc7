//! Some members of a practice target, drawn with their yields.

use arboracle_automata::samples::{self, Labels};
use arboracle_automata::{Alphabet, Forest, Reference, Tree, format, yields};
use maud::{Markup, html};
use tonic::Status;

use super::drawing;
use crate::lru::Lru;
use crate::request::{Call, Load};
use crate::targets::catalogue::Target;

const CACHED_BYTES: usize = 16 << 20;
/// Of so many random members, the smallest few are drawn.
const CANDIDATES: u64 = 60;
const TREES: usize = 6;
const MAX_NODES: u64 = 40;
const STRINGS: usize = 12;

/// The drawings of each target, made once.
pub struct Gallery(Lru<Markup>);

impl Gallery {
    pub fn new() -> Self {
        Self(Lru::new(CACHED_BYTES))
    }

    /// The drawings of a practice target. A ranked target's members are shown to nobody, and a family has no one language.
    pub async fn of(&self, call: &Call, target: &Target) -> Result<Option<Markup>, Status> {
        if target.listing.ranked || target.family.is_some() {
            return Ok(None);
        }
        if let Some(examples) = self.0.get(target.id) {
            return Ok(Some(examples));
        }
        let language = call.language(target).await?;
        let examples = call.ticket.work(Load::Heavy, move || examples(&language.reference)).await;
        self.0.insert(target.id, examples.clone(), examples.0.len());
        Ok(Some(examples))
    }
}

fn examples(language: &Reference) -> Markup {
    let alphabet = language.dfta().alphabet();
    let is_words = alphabet.dimension() == 1;
    let strings = yields::shortest(language.dfta(), STRINGS).strings();
    let (forest, trees) = if is_words { Default::default() } else { small_members(language) };
    html! {
        @if !trees.is_empty() {
            div.examples { @for &tree in &trees { (example(alphabet, &forest, tree)) } }
        }
        @if !strings.is_empty() {
            h3.soft { @if is_words { "The shortest words" } @else { "The shortest string yields" } }
            div.chips.strings { @for string in &strings { code { (string) } } }
        }
        @if trees.is_empty() && strings.is_empty() {
            p.card.empty { "No member was found that is small enough to show." }
        }
    }
}

/// Small members, spread over the sizes that there are.
fn small_members(language: &Reference) -> (Forest, Vec<Tree>) {
    let sample = samples::random(language, 0, 0..CANDIDATES, Labels::Members).unwrap_or_default();
    let forest = sample.forest;
    let mut trees: Vec<Tree> = sample.examples.iter().map(|&(tree, _)| tree).collect();
    trees.retain(|&tree| forest.size(tree) <= MAX_NODES);
    trees.sort_by(|&a, &b| forest.compare(a, b));
    trees.dedup();
    let stride = (trees.len() / (2 * TREES)).max(1);
    (forest, trees.into_iter().step_by(stride).take(TREES).collect())
}

/// A tree, its yield as an ordinary tree if it has more dimensions, and its string.
fn example(alphabet: &Alphabet, forest: &Forest, tree: Tree) -> Markup {
    let (own, yield_in) = (alphabet.dimension(), |dimension| yields::of(alphabet, forest, tree, dimension));
    html! {
        figure.card.example {
            div.trees {
                @if let Ok(whole) = yield_in(own) { (drawing::tree(&whole)) }
                @if let Ok(flat) = yield_in(2) { @if own > 2 { span.soft { "yields" } (drawing::tree(&flat)) } }
            }
            figcaption {
                p { code { (format::write_term(alphabet, forest, tree).unwrap_or_default()) } }
                @if let Ok(string) = yield_in(1) {
                    p { span.soft { "string yield " } code.string { (string.names().join(" ")) } }
                }
            }
        }
    }
}
