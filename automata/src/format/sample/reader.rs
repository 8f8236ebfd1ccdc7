//! What the layouts of sample files share: the rows read so far, and their letters.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::format::term::Symbols;
use crate::format::text::{ErrorKind, FormatError, Place, Result, Scanner};
use crate::tree::{Alphabet, Label, Sample, Symbol, Tree};

/// The rows of a sample file, repeats included.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SampleFile {
    /// The symbols of the trees.
    pub alphabet: Arc<Alphabet>,
    /// The labelled rows.
    pub sample: Sample,
    /// The rows without a label, in the sample's forest.
    pub unlabelled: Vec<Tree>,
}

pub(super) struct Reader<'a> {
    pub file: SampleFile,
    pub is_fixed: bool,
    pub letters: HashMap<Cow<'a, str>, Symbol>,
    /// The first label of each tree, and where its row starts.
    labels: HashMap<Tree, (bool, usize)>,
}

impl<'a> Reader<'a> {
    pub fn new(alphabet: Arc<Alphabet>, is_fixed: bool) -> Self {
        let file = SampleFile { alphabet, sample: Sample::default(), unlabelled: Vec::new() };
        Self { file, is_fixed, letters: HashMap::new(), labels: HashMap::new() }
    }

    /// The letter with this name, which stands at `offset`.
    pub fn letter(&mut self, name: Cow<'a, str>, text: &str, offset: usize) -> Result<Symbol> {
        if let Some(&letter) = self.letters.get(&name) {
            return Ok(letter);
        }
        let letter = Symbols::new(&mut self.file.alphabet, self.is_fixed).find(Label::ranked(&*name, 1));
        let letter = letter.map_err(|error| error.at(text, offset))?;
        self.letters.insert(name, letter);
        Ok(letter)
    }

    pub fn add(&mut self, row: Scanner<'_>, tree: Tree, label: Option<bool>) -> Result<()> {
        let Some(member) = label else {
            self.file.unlabelled.push(tree);
            return Ok(());
        };
        let (first, offset) = *self.labels.entry(tree).or_insert((member, row.offset));
        if first != member {
            let [earlier, line] = [offset, row.offset].map(|offset| Place::of(row.text, offset).line);
            let [was, is] = [first, member].map(|member| if member { "a member" } else { "a non-member" });
            let message = format!("the same example is {was} on line {earlier} and {is} on line {line}");
            return Err(FormatError::new(ErrorKind::Contradiction, message).at(row.text, row.offset));
        }
        self.file.sample.examples.push((tree, member));
        Ok(())
    }
}
