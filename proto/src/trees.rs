//! Batches, counterexamples and samples on the wire.

use arboracle_automata::{Alphabet, Batch, Column, Counterexample, Forest, Query, Sample, Tree};

use crate::{WireError, bits, v1};

impl v1::MembershipRequest {
    /// The request that asks a batch. Nothing is copied.
    pub fn new(run: impl Into<String>, batch: Batch) -> Self {
        let Batch { symbols, children, columns } = batch;
        let columns = columns.into_iter().map(|Column { frames, trees }| v1::Column { frames, trees });
        let forest = Some(v1::Forest { symbols, children });
        Self { run: run.into(), forest, columns: columns.collect(), ..Self::default() }
    }

    /// The checked batch of `forest`, `roots` and `columns`. Nothing is copied, and `terms` is not read.
    pub fn into_batch(self, alphabet: &Alphabet) -> Result<Batch, WireError> {
        let v1::Forest { symbols, children } = self.forest.unwrap_or_default();
        let roots = (!self.roots.is_empty()).then(|| Column { frames: Vec::new(), trees: self.roots });
        let columns = self.columns.into_iter().map(|v1::Column { frames, trees }| Column { frames, trees });
        let batch = Batch { symbols, children, columns: roots.into_iter().chain(columns).collect() };
        batch.check(alphabet)?;
        Ok(batch)
    }
}

impl v1::Forest {
    /// The nodes of some trees, and the position of each tree's root among them.
    fn pack(forest: &Forest, trees: impl Iterator<Item = Tree>) -> (Self, Vec<u32>) {
        let queries: Vec<Query> = trees.map(Query::from).collect();
        let Batch { symbols, children, mut columns } = Batch::pack(forest, &queries);
        (Self { symbols, children }, columns.pop().unwrap_or_default().trees)
    }

    fn unpack(self, roots: Vec<u32>, alphabet: &Alphabet, into: &mut Forest) -> Result<Vec<Tree>, WireError> {
        let request = v1::MembershipRequest { forest: Some(self), roots, ..Default::default() };
        let queries = request.into_batch(alphabet)?.unpack(alphabet, into);
        Ok(queries.into_iter().map(|query| query.tree).collect())
    }
}

impl From<&Counterexample> for v1::Counterexample {
    fn from(example: &Counterexample) -> Self {
        let (forest, _) = v1::Forest::pack(&example.forest, std::iter::once(example.tree));
        Self { forest: Some(forest), member: example.member, term: None }
    }
}

impl v1::Counterexample {
    /// The checked counterexample.
    pub fn into_counterexample(self, alphabet: &Alphabet) -> Result<Counterexample, WireError> {
        let nodes = self.forest.unwrap_or_default();
        let root = nodes.symbols.len().checked_sub(1).ok_or(WireError::EmptyCounterexample)?;
        let mut forest = Forest::new();
        let trees = nodes.unpack(vec![root as u32], alphabet, &mut forest)?;
        Ok(Counterexample { forest, tree: trees[0], member: self.member })
    }
}

impl v1::SampleResponse {
    /// The page that holds these examples, without counts.
    ///
    /// # Panics
    ///
    /// If a tree is not in the forest.
    pub fn new(forest: &Forest, examples: &[(Tree, bool)], last: bool) -> Self {
        let (forest, roots) = v1::Forest::pack(forest, examples.iter().map(|&(tree, _)| tree));
        let labels: Vec<bool> = examples.iter().map(|&(_, member)| member).collect();
        Self { forest: Some(forest), roots, members: bits::pack(&labels), last, counts: None }
    }

    /// Checks the page and adds its examples to a sample.
    pub fn append_to(self, sample: &mut Sample, alphabet: &Alphabet) -> Result<(), WireError> {
        let labels = bits::unpack(&self.members, self.roots.len())?;
        let trees = self.forest.unwrap_or_default().unpack(self.roots, alphabet, &mut sample.forest)?;
        sample.examples.extend(trees.into_iter().zip(labels));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use arboracle_automata::{BatchError, Symbol};

    use super::*;

    #[test]
    fn the_empty_word_is_a_counterexample_and_no_nodes_are_not() {
        let alphabet = Alphabet::words(["a"]);
        let mut forest = Forest::new();
        let tree = forest.word([]);
        let wire = v1::Counterexample::from(&Counterexample { forest, tree, member: true });
        let back = wire.into_counterexample(&alphabet).unwrap();
        assert!(back.member && back.forest.letters(back.tree).is_empty());
        let nothing = v1::Counterexample::default().into_counterexample(&alphabet);
        assert_eq!(nothing.unwrap_err(), WireError::EmptyCounterexample);
    }

    #[test]
    fn pages_join_into_one_sample() {
        let (alphabet, a) = (Alphabet::words(["a"]), Symbol(1));
        let mut forest = Forest::new();
        let examples = [3, 0, 2].map(|length| (forest.word(vec![a; length]), length != 2));
        let mut sample = Sample::default();
        for page in examples.chunks(2) {
            v1::SampleResponse::new(&forest, page, false).append_to(&mut sample, &alphabet).unwrap();
        }
        let read = sample.examples.iter().map(|&(tree, member)| (sample.forest.letters(tree).len(), member));
        assert_eq!(read.collect::<Vec<_>>(), [(3, true), (0, true), (2, false)]);
    }

    #[test]
    fn a_forward_child_is_refused() {
        let forest = Some(v1::Forest { symbols: vec![1, 0], children: vec![1] });
        let request = v1::MembershipRequest { forest, roots: vec![0], ..Default::default() };
        let error = request.into_batch(&Alphabet::words(["a"])).unwrap_err();
        assert_eq!(error, BatchError::ForwardChild { node: 0, child: 1 }.into());
    }
}
