//! A partition that splits in time proportional to the elements marked.

use std::ops::Range;

/// Disjoint blocks of the numbers below a bound.
pub(crate) struct Partition {
    /// Each block's elements stand together, the marked ones first.
    elements: Vec<u32>,
    /// For each element, its position in `elements` and its block.
    places: Vec<(u32, u32)>,
    blocks: Vec<Block>,
    touched: Vec<usize>,
}

struct Block {
    span: Range<usize>,
    marked: usize,
}

impl Partition {
    /// The partition of the numbers below `len` into these blocks.
    pub fn new<'a>(len: usize, blocks: impl Iterator<Item = &'a [u32]>) -> Self {
        let places = vec![(0, 0); len];
        let mut partition = Self { elements: Vec::new(), places, blocks: Vec::new(), touched: Vec::new() };
        for block in blocks.filter(|block| !block.is_empty()) {
            let start = partition.elements.len();
            for &element in block {
                partition.places[element as usize] =
                    (partition.elements.len() as u32, partition.len() as u32);
                partition.elements.push(element);
            }
            partition.blocks.push(Block { span: start..partition.elements.len(), marked: 0 });
        }
        partition
    }

    /// The number of blocks.
    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    pub fn block(&self, block: usize) -> &[u32] {
        &self.elements[self.blocks[block].span.clone()]
    }

    pub fn block_of(&self, element: u32) -> usize {
        self.places[element as usize].1 as usize
    }

    /// Separates these distinct elements from the rest of their blocks. The smaller part becomes a new block.
    pub fn split(&mut self, marked: impl Iterator<Item = u32>) {
        marked.for_each(|element| self.mark(element));
        while let Some(touched) = self.touched.pop() {
            let block = &mut self.blocks[touched];
            let middle = block.span.start + std::mem::take(&mut block.marked);
            let (front, back) = (block.span.start..middle, middle..block.span.end);
            if back.is_empty() {
                continue;
            }
            let (smaller, larger) = if front.len() <= back.len() { (front, back) } else { (back, front) };
            block.span = larger;
            for &element in &self.elements[smaller.clone()] {
                self.places[element as usize].1 = self.blocks.len() as u32;
            }
            self.blocks.push(Block { span: smaller, marked: 0 });
        }
    }

    fn mark(&mut self, element: u32) {
        let (position, number) = self.places[element as usize];
        let block = &mut self.blocks[number as usize];
        if block.marked == 0 {
            self.touched.push(number as usize);
        }
        let free = block.span.start + block.marked;
        block.marked += 1;
        self.places[self.elements[free] as usize].0 = position;
        self.places[element as usize].0 = free as u32;
        self.elements.swap(position as usize, free);
    }
}
