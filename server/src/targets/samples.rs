//! Pages of samples.

use std::ops::Range;
use std::sync::Arc;

use arboracle_automata::samples::{self, Labels, SampleError};
use arboracle_automata::{Forest, Sample, Tree};
use arboracle_proto::v1::{SampleKind, SampleResponse};
use prost::Message;

use super::language::Language;
use crate::limits::TREES_BYTES;
use crate::lru::Lru;

const CACHED_BYTES: usize = 128 << 20;

/// The whole samples that were asked for lately.
pub(crate) struct Samples(Lru<Arc<Result<Sample, SampleError>>, (u128, SampleKind)>);

/// Which trees a page holds.
pub(crate) struct PageSpec {
    pub kind: SampleKind,
    pub positions: Range<u64>,
    pub seed: u64,
    pub labels: Labels,
}

impl Samples {
    pub fn new() -> Self {
        Self(Lru::new(CACHED_BYTES))
    }

    /// If the sample is too large to make, the page is empty but not `last`.
    pub fn page(
        &self,
        language: &Language,
        PageSpec { kind, positions, seed, labels }: PageSpec,
    ) -> SampleResponse {
        let empty =
            |error: &SampleError| SampleResponse::new(&Forest::new(), &[], *error == SampleError::NoSuchTree);
        let make = match kind {
            SampleKind::Representative => samples::representative,
            SampleKind::Separative => samples::separative,
            SampleKind::Characteristic => samples::characteristic,
            SampleKind::Random | SampleKind::Unspecified => {
                let page = samples::random(&language.reference, seed, positions, labels);
                return page.as_ref().map_or_else(empty, |page| fitting(&page.forest, &page.examples, false));
            }
        };
        let whole = self.0.get((language.key, kind)).unwrap_or_else(|| {
            let whole = Arc::new(make(&language.reference));
            self.0.insert((language.key, kind), whole.clone(), 256 + (*whole).as_ref().map_or(0, footprint));
            whole
        });
        (*whole).as_ref().map_or_else(empty, |Sample { forest, examples }| {
            let [start, end] = [positions.start, positions.end].map(|at| examples.len().min(at as usize));
            fitting(forest, &examples[start..end], end == examples.len())
        })
    }
}

/// The page of these examples, halved until a reply can hold it.
fn fitting(forest: &Forest, mut examples: &[(Tree, bool)], mut last: bool) -> SampleResponse {
    loop {
        let page = SampleResponse::new(forest, examples, last);
        if page.encoded_len() <= TREES_BYTES {
            return page;
        }
        (examples, last) = (&examples[..examples.len() / 2], false);
    }
}

fn footprint(Sample { forest, examples }: &Sample) -> usize {
    forest.trees().map(|tree| 48 + 4 * forest.children(tree).len()).sum::<usize>() + 8 * examples.len()
}
